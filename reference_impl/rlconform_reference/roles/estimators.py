"""The estimator role."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial

import numpy as np

from pytest_rlconform.core.backend import Role, Variant
from pytest_rlconform.core.roles.estimator import (
    EstimatorPlan,
    Formula,
    Goal,
    Habit,
    Handed,
    Makes,
    goal_reward,
)
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.traits import Trait

from ..hindsight import Hindsight
from ..history import History
from ..returns import Advantage, NStep
from . import Part

Estimate = Callable[[Rows], Rows]


class EstimatorRole:
    def __init__(
        self,
        history: type[History],
        estimate: Callable[[EstimatorPlan], Estimate],
        plan: EstimatorPlan,
    ) -> None:
        self.history, self.estimate = history(plan.length), estimate(plan)
        self.handed, self.generator = Handed(), np.random.default_rng(0)

    def extend(self, steps: Rows) -> None:
        self.history.extend(steps)

    def add(self, step: Rows) -> None:
        self.history.add(step)

    def targets(self) -> Rows:
        rows = self.estimate(self.history.steps())
        size = rows.size // 3 + 1
        return Rows.concatenate(list(self.history.minibatches(rows, size, self.generator)))

    def clear(self) -> None:
        self.history.clear()

    def reload(self, *, cut: bool) -> None:
        self.history = pickle.loads(pickle.dumps(self.history))
        if cut:
            self.history.cut()


def variants(part: Part) -> Iterator[Variant]:
    def n_step(plan: EstimatorPlan) -> Estimate:
        estimate: Estimate = part(NStep)(plan.horizon, plan.gamma)
        return estimate

    common = {Trait.TYPICAL, Trait.CHECKPOINT, Habit.RING, Habit.CLEARS, Habit.CUTS}
    common |= {Habit.KEEPS_ROWS, Habit.MINIBATCHES}
    adds = {Habit.ADDS_SINGLY, Habit.ADDS_TOGETHER}
    kinds: dict[str, tuple[Callable[[EstimatorPlan], Estimate], set[Enum]]] = {
        "n-step": (n_step, {Makes.WINDOWS, Habit.ARRAYS, Habit.DICTS, *adds, *common}),
        "n-step-request": (n_step, {Makes.WINDOWS_OR_REFUSAL, Habit.RING}),
        "advantage": (
            lambda plan: part(Advantage)(plan.gamma, plan.trace),
            {Makes.ADVANTAGES, Formula.TRACE, Habit.VECTORISED, *common},
        ),
        "hindsight": (lambda _: part(Hindsight)(goal_reward), {Makes.GOALS, Goal.FUTURE, *common}),
    }
    for name, (estimate, traits) in kinds.items():
        build = partial(EstimatorRole, part(History), estimate)
        yield Variant(name, Role.ESTIMATOR, build, traits, 2)
