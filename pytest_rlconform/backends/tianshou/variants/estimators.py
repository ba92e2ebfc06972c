"""The variants of the estimator role, and what each declares."""

import math
from collections.abc import Iterator
from enum import Enum
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from tianshou import data

from ....core import probe
from ....core.backend import Role, Variant
from ....core.roles.estimator import EstimatorPlan, Formula, Goal, Habit, Makes, goal_reward
from ....core.traits import Trait
from ...features import offered
from ..estimator import EpisodicEstimator, HindsightEstimator, NStepEstimator
from ..releases import PolicyBase

# The two functions moved from the policy to the algorithm in 2.0, within one module.
_LEARNER = offered(import_module(PolicyBase.__module__), "Algorithm", "BasePolicy")
_LANES = 2
_COMMON: set[Enum] = {Habit.RING, Habit.CLEARS, Trait.CHECKPOINT}
_PRIORITIES = {"alpha": 0.5, "beta": 0.5}


def _buffer(cls: Any, lanes: int, options: dict[str, Any], plan: EstimatorPlan) -> Any:
    sizes = (plan.length,) if lanes == 1 else (plan.length * lanes, lanes)
    return cls(*sizes, **options)


def _cached(plan: EstimatorPlan) -> Any:
    return data.CachedReplayBuffer(data.ReplayBuffer(plan.length * _LANES), _LANES, plan.length)


def _hindsight(cls: Any, lanes: int, options: dict[str, Any], plan: EstimatorPlan) -> Any:
    options = {"compute_reward_fn": goal_reward, "horizon": plan.length, **options}
    return _buffer(cls, lanes, options, plan)


_BUFFERS: dict[str, tuple[Any, int, set[Enum]]] = {
    name: (partial(_buffer, cls, lanes, options), lanes, _COMMON | traits)
    for name, cls, lanes, options, traits in [
        ("buffer", data.ReplayBuffer, 1, {}, {Trait.TYPICAL}),
        ("vector", data.VectorReplayBuffer, _LANES, {}, set()),
        ("prioritized", data.PrioritizedReplayBuffer, 1, _PRIORITIES, {Trait.THOROUGH}),
        ("prioritized-vector", data.PrioritizedVectorReplayBuffer, _LANES, _PRIORITIES, set()),
    ]
} | {"cached": (_cached, _LANES, set())}


def warm_up() -> None:
    """Compile the two kernels, each for the one signature that the adapters use."""
    steps = probe.rows(2).reshape(1, 2) | dict.fromkeys(("value", "next_value"), np.ones((1, 2)))
    for variant in variants():
        if variant.name in ("n-step-buffer", "gae-buffer"):
            estimator = variant.build(EstimatorPlan(probe.Probe(), 4))
            estimator.extend(steps)
            estimator.targets()


def variants() -> Iterator[Variant]:
    def episodic(make: Any, *given: str) -> Any:
        return partial(EpisodicEstimator, _LEARNER.compute_episodic_return, given, make)

    gae = {Makes.ADVANTAGES, Formula.TRACE}
    for name, (make, lanes, traits) in _BUFFERS.items():
        build = partial(NStepEstimator, _LEARNER.compute_nstep_return, make)
        windows = {Makes.WINDOWS, Habit.KEEPS_ROWS, Habit.ARRAYS, Habit.DICTS}
        yield Variant(f"n-step-{name}", Role.ESTIMATOR, build, traits | windows, lanes)
        build = episodic(make, "value", "next_value")
        yield Variant(f"gae-{name}", Role.ESTIMATOR, build, traits | gae, lanes)
    make, lanes, traits = _BUFFERS["vector"]
    build = episodic(make, "next_value")
    yield Variant("td-lambda-vector", Role.ESTIMATOR, build, traits | gae, lanes)
    to_go = {Makes.ADVANTAGES, Formula.REWARD_TO_GO}
    yield Variant("monte-carlo-vector", Role.ESTIMATOR, episodic(make), traits | to_go, lanes)
    hindsight = _COMMON | {Makes.GOALS, Goal.FUTURE, Habit.SAMPLED}
    always = {"future_k": math.inf}
    table: list[tuple[str, Any, int, dict[str, Any], set[Enum]]] = [
        ("her", data.HERReplayBuffer, 1, always, {Trait.TYPICAL, Habit.KEEPS_ROWS}),
        ("her-k4", data.HERReplayBuffer, 1, {"future_k": 4}, set()),
        ("her-vector", data.HERVectorReplayBuffer, _LANES, always, set()),
        (
            "her-ignore-obs-next",
            data.HERReplayBuffer,
            1,
            always | {"ignore_obs_next": True},
            {Habit.DROPS_FINAL},
        ),
    ]
    for name, cls, lanes, options, traits in table:
        relabel = partial(HindsightEstimator, partial(_hindsight, cls, lanes, options))
        yield Variant(name, Role.ESTIMATOR, relabel, hindsight | traits, lanes)
