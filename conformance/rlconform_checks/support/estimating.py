"""Feed an estimator scripted steps, and judge its targets."""

from typing import Any

import numpy as np

from pytest_rlconform.core.actions import DISCRETE
from pytest_rlconform.core.forms import BOX, Form, Leaf
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles.estimator import GOAL_FORM, Estimator, EstimatorPlan, Habit, Makes
from pytest_rlconform.core.rows import Array, Rows

from .steps import MIXED, RUNNING, joined, last_of_episode, scripted
from .targets import Targets

COUNT = 26  # steps in each lane, unless a check says otherwise
windowed, valued, relabelling = needs(Makes.WINDOWS), needs(Makes.ADVANTAGES), needs(Makes.GOALS)
any_estimator = needs(without=[Makes.WINDOWS_OR_REFUSAL])


class Estimation:
    """`options` are fields of the plan. A ring has room to spare unless `length` is among them.

    With no script, episodes end in several ways. For n-step rows they go on, since what those do
    at an episode's end is for RET-2.
    """

    def __init__(
        self,
        make: Maker[Estimator],
        script: tuple[Episode, ...] | None = None,
        count: int = COUNT,
        form: Form = BOX,
        action: Leaf = DISCRETE,
        **options: Any,
    ) -> None:
        self.make = make
        script = script or (RUNNING if make.has(Makes.WINDOWS) else MIXED)
        if make.has(Makes.GOALS):
            form = GOAL_FORM
        elif make.has(Habit.DICTS) and not make.has(Habit.ARRAYS):
            form = Form("keyed", {"key": form.leaves[form.anchor], "other": Leaf(shape=(2, 3))})
        self.probe = make.fitted(Probe(form=form, action=action, script=script))
        length = count + 5 * make.has(Habit.RING)
        self.plan = EstimatorPlan(self.probe, **{"length": length} | options)
        self.steps = scripted(self.probe, make.size, count)
        self.estimator = make(self.plan)
        self.added = 0

    def extend(self, count: int | None = None) -> "Estimation":
        """Add the next `count` steps of each lane, or all the rest."""
        stop = self.steps.shape[1] if count is None else self.added + count
        self.estimator.extend(self.steps.at(np.s_[:, self.added : stop]).copy())
        self.added = stop
        return self

    def begin_anew(self, *, keep: bool) -> None:
        """Let the steps to come be of new episodes. With `keep`, those so far still count."""
        fresh = scripted(self.probe, self.make.size, self.steps.shape[1], first_episode=500)
        self.added *= keep
        self.steps = joined(self.steps.at(np.s_[:, : self.added]), fresh)

    def targets(self) -> Targets:
        steps = self.steps.at(np.s_[:, : self.added])
        return Targets(steps, self.estimator.targets(), self.plan, self.make.variant.traits)

    def judge_values(self) -> Targets:
        targets = self.targets()
        if self.make.has(Makes.ADVANTAGES):
            targets.judge_advantages()
        elif self.make.has(Makes.GOALS):
            targets.judge_goals()
        else:
            targets.judge_windows()
        return targets

    def judge(self, excused: range = range(0)) -> Targets:
        """Every row is right, and every step that should have one does, `excused` times aside."""
        targets = self.judge_values()
        time = np.tile(np.arange(self.added), self.make.size)
        if self.make.has(Makes.GOALS):
            targets.judge_presence(self._in_whole_episodes(targets.steps, time))
            return targets
        held = self.plan.horizon * self.make.has(Habit.HOLDS_BACK)
        end = max(self.added - held, time[targets.positions].max() + 1)
        stored = (end - self.plan.length <= time) & (time < end)
        targets.judge_presence(stored & ~np.isin(time, excused), stored)
        return targets

    def _in_whole_episodes(self, steps: Rows, time: Array) -> Array:
        """Hindsight may leave out an episode that is unfinished, or that lost its first step."""
        flat = steps.flat()
        finished = (flat["terminated"] | flat["truncated"])[last_of_episode(steps)]
        return np.asarray(finished & (time - flat["stamp"][:, 2] >= self.added - self.plan.length))
