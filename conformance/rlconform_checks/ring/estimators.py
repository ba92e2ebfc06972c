"""Targets made from a ring: its write position, its seam, and clearing it."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, parametrize
from pytest_rlconform.core.probe import Episode
from pytest_rlconform.core.roles.estimator import Estimator, Habit, Makes
from pytest_rlconform.core.rules import rule

from ..support.estimating import Estimation, any_estimator
from ..support.steps import MIXED

LENGTH = 12
# In every lane, an episode ends in the ring's last slot.
ALIGNED = (Episode(4), Episode(4, terminated=False, truncated=True))


@rule("RING-3", case="targets")
@any_estimator
@needs(Habit.RING)
@parametrize("beyond", [0, 1, 6], ids=["full", "one-beyond", "half-beyond"])
def test_no_target_crosses_the_write_position(
    rl_make_estimator: Maker[Estimator], beyond: int
) -> None:
    script = None if rl_make_estimator.has(Makes.WINDOWS) else ALIGNED
    estimation = Estimation(rl_make_estimator, script, 2 * LENGTH + beyond, length=LENGTH)
    estimation.extend(LENGTH).extend(LENGTH // 2).extend().judge()


@rule("RING-4", case="targets")
@any_estimator
@needs(Habit.RING)
def test_targets_of_an_episode_that_wraps(rl_make_estimator: Maker[Estimator]) -> None:
    script = (Episode(7), Episode(7, terminated=False, truncated=True))
    if rl_make_estimator.has(Habit.HOLDS_BACK):  # its windows are made before they enter the ring
        script = (Episode(99), Episode(99))
    estimation = Estimation(rl_make_estimator, script, 28, length=LENGTH).extend(7)
    for _ in range(3):
        estimation.extend(7).judge()


@rule("RING-5", case="targets")
@any_estimator
@needs(Habit.CLEARS)
def test_no_target_outlives_clearing(rl_make_estimator: Maker[Estimator]) -> None:
    estimation = Estimation(rl_make_estimator).extend()
    estimation.targets()
    estimation.estimator.clear()
    estimation.begin_anew(keep=False)
    estimation.extend(LENGTH if rl_make_estimator.has(Habit.RING) else None).judge()


@rule("RING-8", case="epochs")
@needs(Habit.MINIBATCHES)
def test_each_epoch_of_minibatches_has_every_row(rl_make_estimator: Maker[Estimator]) -> None:
    estimation = Estimation(rl_make_estimator, MIXED).extend()
    for _ in range(3):
        estimation.judge()
