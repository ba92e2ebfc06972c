"""The NEST rules on containers, and on probes whose observations are nested or stacked."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.roles import Buffer, Collector, Container, Stack, VectorEnv
from pytest_rlconform.core.roles.container import FullContainer, Route, StackTrait
from pytest_rlconform.core.rows import Leaves
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support import contents, layers, moves, operations, trees
from ..support.cases import cases, typical
from ..support.explore import explore
from ..support.layers import Layer, carry
from ..support.trees import Layout, assert_same_members, nested_form, team_form
from ..support.values import INFO_VALUES, MIXTURES

EXAMPLES = 12
sparse, teams = needs(Trait.SPARSE), needs(Trait.TEAMS)
operable = needs(without=[StackTrait.CONVERTS_ONLY])
undeclared = needs(without=[StackTrait.SPACES])  # a space fixes each key's type
places = parametrize("group", ["", "agents"], ids=["root", "group"])
differences = parametrize("differing", ["shapes", param("keys", marks=typical)])
drivers = parametrize(
    "layer",
    [
        param(layers.by_hand, id="by-hand"),
        param(layers.rollout, id="rollout", marks=needs(Trait.ROLLOUT, Trait.TYPICAL)),
    ],
)


def round_trip(make: Maker[Container], members: Sequence[Leaves], *, dtypes: bool = True) -> None:
    stack = make().stack(members)
    compare = partial(
        assert_same_members, fills_missing=make.has(Trait.FILLS_MISSING), dtypes=dtypes
    )
    compare(stack.members(), members, "stacked and unbound")
    compare([stack.member(at) for at in range(len(members))], members, "stacked and indexed")


@rule("NEST-1")
@parametrize(
    "strategy",
    [
        param(trees.equal_layouts, id="full-rows"),
        param(trees.sparse_layouts(empty=True), id="empty-rows", marks=sparse),
    ],
)
def test_row_keeps_its_position(
    rl_make_container: Maker[Container], strategy: st.SearchStrategy[list[Layout]]
) -> None:
    """Batching keeps row i at position i, also when some rows are empty."""
    explore(strategy.map(trees.members), partial(round_trip, rl_make_container), EXAMPLES)


@rule("NEST-1", case="blank")
@sparse
@parametrize("place", ["first", "middle", "last"])
@parametrize("blank", ["row", "group"])
def test_blank_among_full_rows(rl_make_container: Maker[Container], blank: str, place: str) -> None:
    members, at = contents.members("numbers", 3), ["first", "middle", "last"].index(place)
    members[at] = {"id": members[at]["id"]} if blank == "group" else {}
    round_trip(rl_make_container, members)


@rule("NEST-2")
@sparse
def test_keys_of_some_rows_round_trip(rl_make_container: Maker[Container]) -> None:
    """Keys that only some sub-envs report convert between batched and per-env form without loss or
    error.

    A library may declare that it fills in zeros where a key is absent.
    """
    strategy = trees.sparse_layouts().map(trees.members)
    explore(strategy, partial(round_trip, rl_make_container), 2 * EXAMPLES)


@rule("NEST-2", case="some")
@sparse
@parametrize("kind", [*INFO_VALUES, param("none", marks=needs(StackTrait.OBJECTS))])
def test_values_of_some_rows_round_trip(rl_make_container: Maker[Container], kind: str) -> None:
    first, second = INFO_VALUES.get(kind, [None, "up"])
    for key in ("seen", "group.inner.seen"):
        for extras in permutations([{key: first}, {key: second}, {}]):
            members = [{"id": row + 1} | extra for row, extra in enumerate(extras)]
            round_trip(rl_make_container, members, dtypes=False)


@rule("NEST-2", case="unmarked")
@needs(StackTrait.COLUMNS)
@parametrize("key", ["level", "stats.level", "group.level"], ids=["key", "group", "key-in-group"])
def test_column_with_no_mark_of_presence(rl_make_container: Maker[FullContainer], key: str) -> None:
    members: list[Leaves] = [{"group.id": 1}, {"group.id": 2, "cost": 0.5}, {"group.id": 3}]
    for column in (np.array([4, 0, 6]), np.arange(6.0).reshape(3, 2)):
        got = rl_make_container().with_columns(members, {key: column}).members()
        expected = [member | {key: value} for member, value in zip(members, column, strict=True)]
        assert_same_members(got, expected, "converted")


@rule("NEST-3")
@undeclared
@parametrize("rows_with_key", ["all-rows", param("some-rows", marks=sparse)])
def test_integers_and_floats_in_one_key(
    rl_make_container: Maker[Container], rows_with_key: str
) -> None:
    """A key holding integers in some rows and floats in others loses no value."""

    def check(example: tuple[str, list[float | None]]) -> None:
        key, values = example
        members = [
            {"id": row + 1} | ({} if value is None else {key: value})
            for row, value in enumerate(values)
        ]
        round_trip(rl_make_container, members, dtypes=False)
        if None not in values and not rl_make_container.has(StackTrait.CONVERTS_ONLY):
            dense = rl_make_container().stack(members).densify().members()
            assert_same_members(dense, members, "densified", dtypes=False)

    values = [3, 0.75, None if rows_with_key == "some-rows" else -2]
    keys = st.sampled_from(["cost", "group.cost"])
    explore(st.tuples(keys, st.permutations(values)), check, EXAMPLES)


@rule("NEST-3")
@undeclared
@parametrize("how", ["all-rows", param("some-rows", marks=sparse), param("joined", marks=operable)])
@cases("mixture", MIXTURES, everywhere=["arrays"])
def test_narrow_and_wide_types_in_one_key(
    rl_make_container: Maker[Container], mixture: tuple[Any, Any], how: str
) -> None:
    for values in permutations(mixture):
        members = [{"id": row + 1, "group.cost": value} for row, value in enumerate(values)]
        if how == "joined":
            first, second = (rl_make_container().stack([member]) for member in members)
            assert_same_members(first.concatenate(second).members(), members, how, dtypes=False)
        else:
            absent: list[Leaves] = [{"id": 3}] if how == "some-rows" else []
            round_trip(rl_make_container, members + absent, dtypes=False)


@rule("NEST-4")
def test_nested_observation_in_a_vector_env(rl_make_vector_env: Maker[VectorEnv]) -> None:
    """A nested observation is treated like the same data in flat form."""
    carry(layers.by_hand, rl_make_vector_env, nested_form)


@rule("NEST-4")
def test_nested_observation_in_a_collector(rl_make_collector: Maker[Collector]) -> None:
    carry(layers.collector, rl_make_collector, nested_form)


@rule("NEST-4")
def test_nested_observation_in_a_buffer(rl_make_buffer: Maker[Buffer]) -> None:
    carry(layers.buffer, rl_make_buffer, nested_form)


KEEPS_MEMBERS: dict[str, Callable[[Stack, int], list[Leaves]]] = {
    "stack": lambda stack, count: stack.members(),
    "pad": lambda stack, count: stack.pad(2).members()[:count],
    "index": lambda stack, count: stack.take(np.arange(count)[::-1].tolist()).members()[::-1],
    "concatenate": lambda stack, count: (
        stack.take(slice(1)).concatenate(stack.take(slice(1, None))).members()
    ),
    "densify": lambda stack, count: stack.densify().members(),
}


@rule("NEST-5")
@undeclared
@parametrize("operation", [param(o, marks=() if o == "stack" else operable) for o in KEEPS_MEMBERS])
def test_non_tensor_entries_are_kept(rl_make_container: Maker[Container], operation: str) -> None:
    """Stacking, padding, indexing and densifying keep non-tensor entries."""

    def check(example: tuple[list[Layout], str, bool]) -> None:
        layouts, key, alike = example
        members = [
            member | {key: "same" if alike else "name" + "!" * position}
            for position, member in enumerate(trees.members(layouts))
        ]
        got = KEEPS_MEMBERS[operation](rl_make_container().stack(members), len(members))
        assert_same_members(got, members, f"after {operation}")

    keys = st.sampled_from(["name", "group.name"])
    explore(st.tuples(trees.equal_layouts, keys, st.booleans()), check, EXAMPLES)


@rule("NEST-5")
@contents.each("text", "equal-text", "none", everywhere=["text"], rare=["none"])
@moves.each
def test_non_tensor_entries_move_with_their_rows(
    rl_make_container: Maker[FullContainer], move: moves.Move, content: str
) -> None:
    moves.assert_moves(rl_make_container, move, content)


@rule("NEST-5", case="via")
@contents.each("text", "equal-text", "none", everywhere=["text"])
@contents.routes(*contents.COPIES, Route.DICT, Route.FLAT_KEYS, *contents.HOMES)
def test_non_tensor_entries_outlast_a_conversion(
    rl_make_container: Maker[FullContainer], route: Route, content: str
) -> None:
    stack = rl_make_container().stack(contents.members(content))
    got = contents.via(rl_make_container, stack, route).members()
    assert_same_members(got, contents.members(content), "afterwards")


@rule("NEST-6")
@teams
@drivers
@places
def test_equal_team_in_a_vector_env(
    rl_make_vector_env: Maker[VectorEnv], group: str, layer: Layer
) -> None:
    """A lazy stack of equal shapes with nested keys, at the root or under a group key, keeps each
    member's keys, shapes and values through step, rollout, vector env, collector and buffer."""
    carry(layer, rl_make_vector_env, partial(team_form, group=group))


@rule("NEST-6")
@teams
@places
def test_equal_team_in_a_collector(rl_make_collector: Maker[Collector], group: str) -> None:
    carry(layers.collector, rl_make_collector, partial(team_form, group=group))


@rule("NEST-6")
@teams
@places
def test_equal_team_in_a_buffer(rl_make_buffer: Maker[Buffer], group: str) -> None:
    carry(layers.buffer, rl_make_buffer, partial(team_form, group=group))


@rule("NEST-7")
@teams
@drivers
@differences
@places
def test_ragged_team_in_a_vector_env(
    rl_make_vector_env: Maker[VectorEnv], group: str, differing: str, layer: Layer
) -> None:
    """A lazy stack whose members differ in shape or keys keeps them through step, rollout, vector
    env, collector and buffer, or the layer refuses it clearly when built."""
    form_of = partial(team_form, group=group, differing=differing)
    carry(layer, rl_make_vector_env, form_of, may_refuse=True)


@rule("NEST-7")
@teams
@differences
@cases("group", {"root": "", "group": "agents"}, everywhere=["group"])
def test_ragged_team_in_a_collector(
    rl_make_collector: Maker[Collector], group: str, differing: str
) -> None:
    form_of = partial(team_form, group=group, differing=differing)
    carry(layers.collector, rl_make_collector, form_of, may_refuse=True)


@rule("NEST-7")
@teams
@parametrize("differing", ["shapes", "keys"])
@places
def test_ragged_team_in_a_buffer(rl_make_buffer: Maker[Buffer], group: str, differing: str) -> None:
    form_of = partial(team_form, group=group, differing=differing)
    carry(layers.buffer, rl_make_buffer, form_of, may_refuse=True)


@rule("NEST-8")
@operable
@parametrize(
    "strategy",
    [
        param(trees.equal_layouts, id="equal"),
        param(trees.ragged_layouts, id="ragged", marks=needs(Trait.RAGGED)),
    ],
)
@parametrize("operation", operations.BY_NAME)
def test_operations_act_on_the_members(
    rl_make_container: Maker[Container], operation: str, strategy: st.SearchStrategy[list[Layout]]
) -> None:
    """Get, set, select, exclude, update, index and unbind by nested key act on a stack as they
    would on its members."""

    def check(example: tuple[list[Layout], st.DataObject]) -> None:
        layouts, data = example
        got, expected = operations.BY_NAME[operation](
            operations.Subject(rl_make_container, layouts, data)
        )
        assert_same_members(got, expected, f"after {operation}")

    explore(st.tuples(strategy, st.data()), check, EXAMPLES)


@rule("NEST-8")
@moves.each
def test_moves_act_on_the_members(
    rl_make_container: Maker[FullContainer], move: moves.Move
) -> None:
    moves.assert_moves(rl_make_container, move, "numbers")


@rule("NEST-8", case="rename")
@needs(StackTrait.KEY_EDITS)
@parametrize(
    ["key", "new"],
    [
        param("group.speed", "group.inner.pace", id="leaf"),
        param("group.inner", "group.other", id="group"),
        param("group.inner.count", "group.inner", id="over-its-group"),
    ],
)
def test_renaming_acts_on_the_members(
    rl_make_container: Maker[FullContainer], key: str, new: str
) -> None:
    stack = rl_make_container().stack(contents.members("numbers"))
    stack.rename(key, new)
    expected = [
        {path.replace(key, new): value for path, value in member.items()}
        for member in contents.members("numbers")
    ]
    assert_same_members(stack.members(), expected, "after renaming")
