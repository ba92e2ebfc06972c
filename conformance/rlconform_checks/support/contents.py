"""Fixed members for containers, and the routes by which a stack is copied, saved or moved."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import Cases, needs, param, parametrize
from pytest_rlconform.core.outcomes import Unsupported
from pytest_rlconform.core.roles.container import FullStack, Route, StackTrait
from pytest_rlconform.core.rows import Leaves

from .cases import thorough, typical

COUNT = 6
COPIES = (Route.DEEPCOPY, Route.CLONE, Route.PLAIN)
SAVES = (
    Route.PICKLE,
    Route.TORCH_SAVE,
    Route.STATE_DICT,
    Route.FOLDER,
    Route.PACKED_FILE,
    Route.HDF5,
)
HOMES = (Route.PACKED, Route.PACKED_BY_THREADS, Route.SHARED, Route.MAPPED)


def _numbers(at: int) -> Leaves:
    return {
        "id": np.array(at + 1),
        "group.speed": np.array([[1, 2], [3, 4.5]], np.float32) + 10 * at,
        "group.inner.count": np.array([101 + at], np.uint8),
    }


def _labels(value: Any) -> Leaves:
    return {"name": value, "group.label": value}


# What a member holds beside its numbers, by its position.
_EXTRAS: dict[str, Callable[[int], Leaves]] = {
    "numbers": lambda at: {},
    "text": lambda at: _labels(f"row {at}" + "é" * at),
    # A library may keep one value for a whole stack. The next stack has another.
    "equal-text": lambda at: _labels(f"stack {at // COUNT}"),
    "none": lambda at: _labels(f"row {at}" if at % 3 else None),
    "empty-array": lambda at: {"hits": np.zeros(0), "group.hits": np.zeros((2, 0), np.int32)},
    "slash-in-key": lambda at: {"group.loss/actor": np.array(at + 0.5)},
    # Words that a library may use for its own options and records.
    "key-named-copy": lambda at: {"copy": np.array(at + 0.5)},
    "group-named-size": lambda at: {"group.size.width": np.array(at + 0.5)},
}


def members(content: str, count: int = COUNT, first: int = 0) -> list[Leaves]:
    return [_numbers(at) | _EXTRAS[content](at) for at in range(first, first + count)]


def each(*contents: str, everywhere: Iterable[str], rare: Iterable[str] = ()) -> Cases:
    """The parameter `content`. Those not in `everywhere` are for typical variants, and those that
    are `rare` for a thorough run."""
    cases = []
    for content in contents:
        marks = [needs(StackTrait.OBJECTS)] if content == "none" else []
        marks += [thorough] if content in rare else []
        cases.append(param(content, marks=marks if content in everywhere else [*marks, typical]))
    return parametrize("content", cases)


def routes(*chosen: Route | None) -> Cases:
    """The parameter `route`. None leaves the stack as it was made."""
    cases = [
        param(route, id=route.value, marks=needs(route)) if route else param(None, id="stacked")
        for route in chosen
    ]
    return parametrize("route", cases)


@contextmanager
def unless_refused(make: Maker[Any]) -> Iterator[None]:
    """A declared refusal leaves nothing to judge."""
    with make.may_refuse() as attempt:
        yield
    if attempt.refusal:
        raise Unsupported(str(attempt.refusal))


def via(make: Maker[Any], stack: FullStack, route: Route | None) -> FullStack:
    return stack.via(route, Path(mkdtemp(dir=make.rig.folder))) if route else stack
