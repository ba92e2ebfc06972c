"""Each operation on a stack, beside the same operation on plain members."""

from collections.abc import Callable
from functools import partial

import numpy as np
from hypothesis import strategies as st

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.roles import Container
from pytest_rlconform.core.rows import Leaves, is_under
from pytest_rlconform.core.traits import Trait

from . import trees
from .trees import Layout

GotAndExpected = tuple[list[Leaves], list[Leaves]]


class Subject:
    def __init__(self, make: Maker[Container], layouts: list[Layout], data: st.DataObject) -> None:
        self.make, self.layouts, self.draw = make, layouts, data.draw
        self.members = trees.members(layouts)
        # Its own arrays, so that an operation in place cannot change what it is compared with.
        self.stack = make().stack(trees.members(layouts))
        self.even_keys = [
            key for key, leaf in layouts[0].items() if all(leaf == other[key] for other in layouts)
        ]

    def leaf_or_group(self) -> str:
        parts = self.draw(st.sampled_from(list(self.layouts[0]))).split(".")
        return ".".join(parts[: self.draw(st.integers(1, len(parts)))])


def _get(subject: Subject) -> GotAndExpected:
    key = subject.draw(st.sampled_from(subject.even_keys))
    got = [{key: value} for value in subject.stack.get(key)]
    return got, [{key: member[key]} for member in subject.members]


def _set(subject: Subject) -> GotAndExpected:
    key = subject.draw(st.sampled_from([*subject.even_keys, "group.new"]))
    leaf = subject.layouts[0].get(key, trees.FIXED_LAYOUT["pos"])
    news = trees.members([{key: leaf}] * len(subject.members), first=5)
    subject.stack.set(key, np.stack([new[key] for new in news]))
    return subject.stack.members(), [
        old | new for old, new in zip(subject.members, news, strict=True)
    ]


def _filter(subject: Subject, *, keep: bool) -> GotAndExpected:
    key = subject.leaf_or_group()
    result = (subject.stack.select if keep else subject.stack.exclude)([key])
    expected = [
        {path: value for path, value in member.items() if is_under(path, key) == keep}
        for member in subject.members
    ]
    return result.members() + subject.stack.members(), expected + subject.members


def _update(subject: Subject) -> GotAndExpected:
    key = subject.leaf_or_group()
    if not subject.make.has(Trait.DEEP_UPDATE):
        key = key.partition(".")[0]
    parts = [
        {path: leaf for path, leaf in layout.items() if is_under(path, key)}
        for layout in subject.layouts
    ]
    subject.stack.update(subject.make().stack(trees.members(parts, first=5)))
    news = trees.members(parts, first=5)
    return subject.stack.members(), [
        old | new for old, new in zip(subject.members, news, strict=True)
    ]


def _index(subject: Subject) -> GotAndExpected:
    count = len(subject.members)
    positions = st.lists(st.integers(-count, count - 1), min_size=1, max_size=4)
    mask = st.permutations([True, False, True, False][:count]).map(np.array)
    slices = st.sampled_from([slice(1, None), slice(-1), slice(None, None, 2)])
    index = subject.draw(slices | positions | positions.map(np.array) | mask)
    return subject.stack.take(index).members(), [
        subject.members[i] for i in np.arange(count)[index]
    ]


def _unbind(subject: Subject) -> GotAndExpected:
    last = subject.stack.member(-1)
    return [*subject.stack.members(), last], [*subject.members, subject.members[-1]]


BY_NAME: dict[str, Callable[[Subject], GotAndExpected]] = {
    "get": _get,
    "set": _set,
    "select": partial(_filter, keep=True),
    "exclude": partial(_filter, keep=False),
    "update": _update,
    "index": _index,
    "unbind": _unbind,
}
