"""Targets of an episode that was unfinished when its buffer was saved."""

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, parametrize
from pytest_rlconform.core.probe import Episode
from pytest_rlconform.core.roles.estimator import Estimator, Habit, Makes
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.estimating import Estimation, any_estimator

SAVED = 10
# At the checkpoint, the first lane is in mid-episode and the second has just terminated.
SCRIPT = (Episode(4), Episode(10), Episode(3, terminated=False, truncated=True))


@rule("CKPT-6", case="targets-continued")
@any_estimator
@needs(Trait.CHECKPOINT)
def test_episode_goes_on_after_loading(rl_make_estimator: Maker[Estimator]) -> None:
    holds = rl_make_estimator.has(Habit.HOLDS_BACK)
    estimation = Estimation(rl_make_estimator, None if holds else SCRIPT).extend(SAVED)
    estimation.targets()
    estimation.estimator.reload(cut=False)
    # A checkpoint keeps the buffer's rows, and steps that were held back are not yet among them.
    estimation.extend().judge(excused=range(SAVED - holds * estimation.plan.horizon, SAVED))


@rule("CKPT-6", case="targets-cut")
@any_estimator
@needs(Trait.CHECKPOINT, Habit.CUTS)
@parametrize("length", [40, SAVED + 1], ids=["part-full", "at-the-seam"])
def test_episode_cut_by_loading_is_usable_and_apart(
    rl_make_estimator: Maker[Estimator], length: int
) -> None:
    saved = SAVED if length > SAVED + 1 else length
    estimation = Estimation(rl_make_estimator, SCRIPT, length=length).extend(saved)
    estimation.estimator.reload(cut=True)
    newest = estimation.steps.at(np.s_[:, saved - 1])
    newest["truncated"][...] |= ~newest["terminated"]
    if rl_make_estimator.has(Makes.GOALS):
        estimation.judge()
    estimation.begin_anew(keep=True)
    estimation.extend(4).judge()
