"""The SEED rules on batched spaces, from which random actions are drawn."""

from itertools import combinations

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import require, signed
from pytest_rlconform.core.roles.container import FullContainer, StackTrait
from pytest_rlconform.core.rules import rule

from ..support import spaces
from ..support.trees import assert_same_members

DRAWS = 12


@rule("SEED-1", case="draws")
@needs(StackTrait.DRAWS)
@spaces.each_drawn
def test_batched_space_keeps_the_seed(rl_make_container: Maker[FullContainer], kind: str) -> None:
    """The same seed and actions give the same stream over several episodes."""
    one, other = (rl_make_container().sampler([spaces.KINDS[kind]] * 3, 5) for _ in range(2))
    for _ in range(DRAWS):
        with signed("not-repeatable"):
            assert_same_members(one.batched(), other.batched(), "beside a twin's draw")


@rule("SEED-2", case="draws")
@needs(StackTrait.DRAWS)
@spaces.each_drawn
def test_rows_of_a_batched_space_draw_apart(
    rl_make_container: Maker[FullContainer], kind: str
) -> None:
    """Sub-envs of one seeded batch get distinct random streams."""
    sampler = rl_make_container().sampler([spaces.KINDS[kind]] * 3, 5)
    streams = list(map(repr, zip(*(sampler.batched() for _ in range(DRAWS)), strict=True)))
    for one, other in combinations(range(len(streams)), 2):
        message = f"rows {one} and {other} drew the same {DRAWS} samples"
        require(streams[one] != streams[other], "same-stream", message)
