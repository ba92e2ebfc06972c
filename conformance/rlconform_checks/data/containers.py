"""The DATA rules on containers: element types, shapes, spaces, and sending."""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.container import (
    FullContainer,
    Route,
    Space,
    SpaceBatch,
    StackTrait,
)
from pytest_rlconform.core.rows import Leaves, flatten
from pytest_rlconform.core.rules import rule

from ..support import contents, spaces
from ..support.cases import typical
from ..support.contents import HOMES, via
from ..support.sending import apply_change, assert_current, each_change, pickled, receiver
from ..support.trees import assert_same_members
from ..support.values import FAMILIES, extremes

of_spaces = needs(StackTrait.SPACES)
each_space = parametrize("kind", spaces.KINDS)


def _carry(
    make: Maker[FullContainer], made: Callable[[], list[Leaves]], route: Route | None
) -> None:
    stack = via(make, make().stack(made()), route)
    assert_same_members(stack.members(), made(), route.value if route else "stacked")


@rule("DATA-1")
@parametrize("family", FAMILIES)
def test_element_types_in_a_stack(rl_make_container: Maker[FullContainer], family: str) -> None:
    """Every supported element type passes through every transport unchanged, or is refused when
    the env is built."""
    for dtype in FAMILIES[family]:
        members = [{"group.value": extremes(dtype, at)} for at in range(3)]
        assert_same_members(rl_make_container().stack(members).members(), members, dtype)


@rule("DATA-1", case="types")
@typical
@contents.routes(*Route)
def test_element_types_on_a_route(rl_make_container: Maker[FullContainer], route: Route) -> None:
    # Not the wide unsigned types, which torch itself cannot pickle.
    dtypes = [*FAMILIES["integers"], *FAMILIES["floats"], *FAMILIES["half"]]

    def made() -> list[Leaves]:
        return [{f"group.{dtype}": extremes(dtype, at) for dtype in dtypes} for at in range(3)]

    _carry(rl_make_container, made, route)


def _batched(make: Maker[FullContainer], space: Space, count: int) -> tuple[SpaceBatch, list[Any]]:
    differing = make.has(StackTrait.DIFFERING_SPACES)
    declared = [spaces.shifted(space, at if differing else 0) for at in range(count)]
    with contents.unless_refused(make):
        batch = make().batch(declared, [spaces.sample(s, at) for at, s in enumerate(declared)])
    return batch, [flatten(spaces.sample(s, at)) for at, s in enumerate(declared)]


@rule("DATA-1")
@of_spaces
@each_space
def test_samples_of_a_space_round_trip(rl_make_container: Maker[FullContainer], kind: str) -> None:
    for count in (4, 3, 1):
        batch, expected = _batched(rl_make_container, spaces.KINDS[kind], count)
        assert_same_members(batch.members(), expected, f"in a batch of {count}")


@rule("DATA-3")
@of_spaces
@each_space
def test_batch_lies_in_its_space(rl_make_container: Maker[FullContainer], kind: str) -> None:
    """Every observation belongs to the space declared by the outermost wrapper."""
    for count in (4, 1):
        batch, _ = _batched(rl_make_container, spaces.KINDS[kind], count)
        message = f"a batch of {count} samples is outside the space that is derived for it"
        require(batch.admitted(), "outside-space", message)


@rule("DATA-3", case="bounds")
@needs(StackTrait.SPACES, without=[StackTrait.LOOSE_BOUNDS])
@parametrize("kind", ["box", "discrete-offset", "multi-discrete-offset", "multi-binary"])
def test_batched_space_is_no_wider(rl_make_container: Maker[FullContainer], kind: str) -> None:
    space = spaces.KINDS[kind]
    for bound, step in enumerate([-1, 1]):
        inside = spaces.sample(space, bound)
        beyond = (inside + step).astype(space.dtype)
        batch = rl_make_container().batch([space] * 2, [inside, beyond])
        message = f"the batched space admits {beyond.tolist()}, which is out of its member's bounds"
        require(not batch.admitted(), "too-wide", message)


@rule("DATA-4", case="shapes")
@typical
@contents.routes(None, *Route)
def test_shapes_in_a_stack(rl_make_container: Maker[FullContainer], route: Route | None) -> None:
    """Scalar, vector and matrix shapes round-trip, including batches of one."""
    shapes = {"scalar": (), "one": (1,), "vector": (3,), "column": (3, 1), "matrix": (2, 3)}

    def made(count: int) -> list[Leaves]:
        return [
            {
                f"group.{name}": np.arange(at + 1.0, at + 1 + np.prod(shape)).reshape(shape)
                for name, shape in shapes.items()
            }
            | {"transposed": np.arange(at, at + 6.0).reshape(2, 3).T}
            for at in range(count)
        ]

    for count in (3, 1):
        _carry(rl_make_container, partial(made, count), route)


@rule("DATA-4", case="strided")
@typical
@contents.routes(*HOMES, *contents.SAVES)
def test_every_other_row(rl_make_container: Maker[FullContainer], route: Route) -> None:
    stack: Any = rl_make_container().stack(contents.members("numbers")).take(slice(1, None, 2))
    got = via(rl_make_container, stack, route).members()
    assert_same_members(got, contents.members("numbers")[1::2], route.value)


@rule("DATA-5")
@needs(Route.PICKLE)
@each_change
@contents.routes(None, Route.PACKED, Route.SHARED, Route.MAPPED)
def test_pickle_holds_the_latest_change(
    rl_make_container: Maker[FullContainer], route: Route | None, change: str
) -> None:
    """A container sent to another process carries its current values.

    That holds wherever it keeps them: packed in one block, in shared memory or in mapped files. It
    may refuse a change, and must then send what it had.
    """
    make = rl_make_container
    stack = via(make, make().stack(contents.members("numbers")), route)
    pickle.dumps(stack)  # the library may keep what it worked out for this one
    apply_change(make, stack, change, "numbers")
    assert_current(stack, pickled)


@rule("DATA-5", case="text")
@needs(Route.PICKLE, StackTrait.ASSIGN)
@parametrize("change", ["assign", "unlock"])
@contents.routes(None, Route.PACKED, Route.MAPPED)
def test_pickle_holds_the_latest_text(
    rl_make_container: Maker[FullContainer], route: Route | None, change: str
) -> None:
    make = rl_make_container
    stack = via(make, make().stack(contents.members("text")), route)
    apply_change(make, stack, change, "text")
    assert_current(stack, pickled)


@rule("DATA-5", case="passed-on")
@needs(Route.PICKLE)
@parametrize("change", ["replace", "unlock", param("assign", marks=needs(StackTrait.ASSIGN))])
@contents.routes(Route.PACKED)
def test_received_stack_is_changed_and_sent_on(
    rl_make_container: Maker[FullContainer], route: Route, change: str
) -> None:
    make = rl_make_container
    stack = pickle.loads(pickle.dumps(via(make, make().stack(contents.members("numbers")), route)))
    apply_change(make, stack, change, "numbers")
    assert_current(stack, pickled)


@rule("DATA-5", case="part")
@needs(Route.PICKLE)
@contents.routes(Route.PACKED, Route.SHARED, Route.MAPPED)
def test_part_of_a_stack_is_sent(rl_make_container: Maker[FullContainer], route: Route) -> None:
    make = rl_make_container
    stack = via(make, make().stack(contents.members("numbers")), route)
    parts: list[Any] = [stack.take(slice(1, None, 2)), stack.take(slice(2, 5)).take(slice(1, None))]
    if make.has(StackTrait.SPLIT):
        parts += stack.split(4)
    for part in parts:
        assert_current(part, pickled)


@rule("DATA-5", case="worker")
@needs(Route.PICKLE, StackTrait.ASSIGN)
@typical
@contents.routes(None, Route.PACKED, Route.SHARED, Route.MAPPED)
def test_worker_gets_the_current_values(
    rl_make_container: Maker[FullContainer], route: Route | None
) -> None:
    """A pipe pickles in its own way, with which a library may send a handle for the memory."""
    make = rl_make_container
    stack = via(make, make().stack(contents.members("numbers")), route)
    with receiver() as received:
        for change in ("assign", "replace"):
            apply_change(make, stack, change, "numbers")
            assert_current(stack, received)
