"""The ALIAS rules on containers."""

from copy import deepcopy

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import arrived, signed
from pytest_rlconform.core.roles.container import FullContainer, Route, StackTrait
from pytest_rlconform.core.rules import rule

from ..support import contents, moves, spaces
from ..support.cases import typical
from ..support.contents import COPIES, COUNT, SAVES, via
from ..support.trees import assert_same_members


@rule("ALIAS-3", case="stack")
def test_stacking_leaves_the_members(rl_make_container: Maker[FullContainer]) -> None:
    """A call does not modify its arguments, unless documented as in-place."""
    given = contents.members("numbers")
    rl_make_container().stack(given).members()
    with signed("modified:argument"):
        assert_same_members(given, contents.members("numbers"), "the members that were stacked")


@rule("ALIAS-3")
@typical
@moves.named("join", "assign-slice", "assign-mask", "split", "grid", "where", "pad-sequence")
def test_move_leaves_its_stacks(rl_make_container: Maker[FullContainer], move: moves.Move) -> None:
    pair = moves.Pair(rl_make_container, "numbers")
    move.run(pair)
    got = pair.b.members() if move.in_place else pair.a.members() + pair.b.members()
    with signed("modified:argument"):
        expected = contents.members("numbers", 2 * COUNT)[COUNT * move.in_place :]
        assert_same_members(got, expected, "the stacks that were given")


@rule("ALIAS-3", case="saved")
@typical
@contents.routes(*SAVES)
def test_saving_leaves_the_stack(rl_make_container: Maker[FullContainer], route: Route) -> None:
    stack = rl_make_container().stack(contents.members("numbers"))
    via(rl_make_container, stack, route)
    with signed("modified:argument"):
        assert_same_members(stack.members(), contents.members("numbers"), "the saved stack")


@rule("ALIAS-4")
@needs(StackTrait.ASSIGN)
@contents.each("numbers", "text", everywhere=["numbers"])
@contents.routes(*COPIES, Route.PICKLE, Route.STATE_DICT)
def test_copy_of_a_stack_is_its_own(
    rl_make_container: Maker[FullContainer], route: Route, content: str
) -> None:
    """A restored or copied object shares no writable memory with its source."""
    make = rl_make_container
    for written in ("source", "copy"):
        source = make().stack(contents.members(content))
        copy = via(make, source, route)
        changed, other = (source, copy) if written == "source" else (copy, source)
        before = deepcopy(other.members())
        changed.assign(1, make().stack(contents.members(content, first=COUNT)))
        arrived(changed.member(1)["id"] == COUNT + 2, f"a write to the {written}")
        with signed("shared-memory"):
            assert_same_members(other.members(), before, f"the other, once the {written} changed")


@rule("ALIAS-4", case="generator")
@needs(StackTrait.DRAWS)
@spaces.each_drawn
def test_batched_space_has_its_own_generator(
    rl_make_container: Maker[FullContainer], kind: str
) -> None:
    used, unused = (rl_make_container().sampler([spaces.KINDS[kind]] * 3, 5) for _ in range(2))
    for _ in range(6):
        used.batched()
        with signed("shared-generator"):
            assert_same_members(used.own(), unused.own(), "drawn after a draw of the batch")
