"""Generated key trees: members for containers, and observation forms for probes."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from pytest_rlconform.core.compare import assert_same_leaves
from pytest_rlconform.core.forms import Form, Leaf, team
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.rows import Leaves, flatten

Layout = dict[str, Leaf]

_leaves = st.builds(
    Leaf,
    shape=st.sampled_from([(2,), (1,), (3,), (), (2, 2), (1, 3)]),
    dtype=st.sampled_from(["float32", "int64", "float64", "uint8"]),
)


def _group(children: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    return st.dictionaries(st.sampled_from(["a", "b", "c"]), children, min_size=1, max_size=2)


# Up to three levels deep, and always with a nested key.
layouts: st.SearchStrategy[Layout] = st.builds(
    lambda nested, others: flatten({"group": nested, **others}),
    _group(_leaves | _group(_leaves)),
    _group(_leaves | _group(_leaves)),
)


def member(layout: Layout, position: int) -> Leaves:
    """Values that are not zero, and that differ from key to key and from member to member."""
    return {
        path: (1 + zlib.crc32(path.encode()) % 19 + 23 * position + np.arange(leaf.size))
        .astype(leaf.dtype)
        .reshape(leaf.shape)
        for path, leaf in layout.items()
    }


def members(layouts_: Sequence[Layout], first: int = 0) -> list[Leaves]:
    return [member(layout, position) for position, layout in enumerate(layouts_, first)]


equal_layouts = st.builds(lambda layout, count: [layout] * count, layouts, st.integers(2, 4))


@st.composite
def sparse_layouts(draw: st.DrawFn, *, empty: bool = False) -> list[Layout]:
    """Members with some of the keys each. With `empty`, one or more have none."""
    layout = draw(layouts)
    subsets = st.lists(st.sampled_from(list(layout)), min_size=1, unique=True)
    chosen = [*draw(st.lists(subsets, min_size=1, max_size=3)), list(layout)]
    chosen += [[]] * (draw(st.integers(1, 2)) if empty else 0)
    return [{path: layout[path] for path in keys} for keys in draw(st.permutations(chosen))]


def _widened(layout: Layout, by: int, paths: Iterable[str]) -> Layout:
    """With these leaves longer along their last axis."""
    wider = dict(layout)
    for path in paths:
        *leading, last = layout[path].shape or (1,)
        wider[path] = replace(layout[path], shape=(*leading, last + by))
    return wider


ragged_layouts = layouts.map(
    lambda layout: [_widened(layout, by, list(layout)[:1]) for by in range(3)]
)

FIXED_LAYOUT: Layout = {"pos": Leaf(shape=(2,)), "sense.speed": Leaf(shape=(2,))}
NESTED_ONLY_LAYOUT: Layout = {"sense.speed": Leaf(shape=(2,))}


def nested_form(layout: Layout) -> Form:
    # A library may give a scalar the shape (1,), flat or nested, which is not this family's matter.
    leaves = {path: replace(leaf, shape=leaf.shape or (1,)) for path, leaf in layout.items()}
    return Form("nested", {"inner.most.stamp": Leaf(), **leaves})


def team_form(layout: Layout, group: str, differing: str = "") -> Form:
    """Two agents, alike or differing in their "shapes" or their "keys"."""
    if differing == "shapes":
        return team(group, [_widened(layout, by, layout) for by in range(2)])
    return team(group, [layout, layout | ({"own": Leaf(shape=(3,))} if differing else {})])


def assert_same_members(
    got: Sequence[Mapping[str, Any]],
    expected: Sequence[Mapping[str, Any]],
    where: str,
    *,
    fills_missing: bool = False,
    dtypes: bool = True,
) -> None:
    message = f"{where}: there are {len(got)} members, expected {len(expected)}"
    require(len(got) == len(expected), "wrong-count", message)
    for position, (actual, wanted) in enumerate(zip(got, expected, strict=True)):
        if fills_missing:
            actual = {key: value for key, value in actual.items() if key in wanted or np.any(value)}
        assert_same_leaves(actual, wanted, f"{where}, member {position}", dtypes=dtypes)
