"""The variants of the estimator role, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import Any

import torchrl.data
from torchrl.data import LazyMemmapStorage, LazyTensorStorage, postprocs
from torchrl.envs.transforms import MultiStepTransform, Reward2GoTransform

from ....core.backend import Refusal, Role, Variant
from ....core.roles.estimator import EstimatorPlan, Formula, Goal, Habit, Makes
from ....core.traits import Trait
from ...features import offered
from ..estimator import BufferEstimator, PostprocEstimator, relabelled_reward
from . import advantages
from .buffer_parts import part
from .common import TYPICAL

_TO_GO = ("next", "reward_to_go")
NO_END = Refusal(RuntimeError, "No episode ends found", "a reward to go needs a finished episode")


def _n_step(name: str, storage: Any, lanes: int, plan: EstimatorPlan) -> Any:
    priorities = {"alpha": 0.5, "beta": 0.5} if "Prioritized" in name else {}
    return part(name)(
        storage=storage(plan.length * lanes, ndim=1 + (lanes > 1)),
        transform=MultiStepTransform(plan.horizon, plan.gamma),
        **priorities,
    )


def _multi_step(plan: EstimatorPlan) -> Any:
    return postprocs.MultiStep(plan.gamma, plan.horizon)


def _reward_to_go(plan: EstimatorPlan) -> Any:
    transform = Reward2GoTransform(plan.gamma, out_keys=[_TO_GO])
    return torchrl.data.ReplayBuffer(storage=LazyTensorStorage(plan.length), transform=transform)


def _densify(plan: EstimatorPlan) -> Any:
    return offered(postprocs, "DensifyReward")(reward_key_out=_TO_GO[1], discount=plan.gamma)


def _hindsight(strategy: str, plan: EstimatorPlan) -> Any:
    return part("HERReplayBuffer")(
        relabelled_reward,
        strategy=strategy,
        achieved_goal_key=("next", "achieved_goal"),
        storage=LazyTensorStorage(plan.length),
    )


def _windows() -> Iterator[Variant]:
    windows: set[Enum] = {
        Makes.WINDOWS,
        Habit.FLAGS_STAY,
        Habit.KEEPS_ROWS,
        Habit.ARRAYS,
        Habit.DICTS,
    }
    stored = windows | {Habit.RING, Habit.HOLDS_BACK, Habit.ADDS_TOGETHER, Habit.CLEARS}
    single: set[Enum] = {Habit.ADDS_SINGLY, Trait.CHECKPOINT}
    long = {Habit.VECTORISED}
    table: list[tuple[str, str, Any, int, set[Enum]]] = [
        ("buffer", "ReplayBuffer", LazyTensorStorage, 1, single | TYPICAL | long),
        ("tensordict-buffer", "TensorDictReplayBuffer", LazyTensorStorage, 1, single),
        ("prioritized", "PrioritizedReplayBuffer", LazyTensorStorage, 1, single),
        (
            "tensordict-prioritized",
            "TensorDictPrioritizedReplayBuffer",
            LazyTensorStorage,
            1,
            single,
        ),
        ("buffer-rank2", "ReplayBuffer", LazyTensorStorage, 2, set()),
        ("tensordict-buffer-rank2", "TensorDictReplayBuffer", LazyTensorStorage, 2, set()),
        (
            "buffer-memmap",
            "ReplayBuffer",
            LazyMemmapStorage,
            1,
            {Trait.THOROUGH, Habit.ADDS_SINGLY},
        ),
    ]
    for name, cls, storage, lanes, traits in table:
        build = partial(BufferEstimator, partial(_n_step, cls, storage, lanes))
        yield Variant(f"n-step-{name}", Role.ESTIMATOR, build, stored | traits, lanes)
    postproc = partial(PostprocEstimator, _multi_step)
    yield Variant("n-step-postproc", Role.ESTIMATOR, postproc, windows | TYPICAL | long, 3)
    yield Variant("n-step-postproc-unbatched", Role.ESTIMATOR, postproc, windows)


def variants() -> Iterator[Variant]:
    yield from _windows()
    yield from advantages.variants()
    to_go = {Makes.ADVANTAGES, Formula.REWARD_TO_GO}
    yield Variant("densify-reward", Role.ESTIMATOR, partial(PostprocEstimator, _densify), to_go, 2)
    yield Variant(
        "reward2go-transform",
        Role.ESTIMATOR,
        partial(BufferEstimator, _reward_to_go),
        to_go,
        limits=dict.fromkeys(["RET-3/running", "RET-3/edge-one-step", "RET-5/300-steps"], NO_END),
    )
    hindsight = {Makes.GOALS, Habit.RING, Habit.SAMPLED, Habit.CLEARS, Trait.CHECKPOINT}
    for strategy, goal, more in [
        ("future", Goal.FUTURE, {Trait.TYPICAL, Habit.KEEPS_ROWS}),
        ("final", Goal.FINAL, set()),
        ("episode", Goal.EPISODE, set()),
        ("random", Goal.ANYWHERE, set()),
    ]:
        build = partial(BufferEstimator, partial(_hindsight, strategy), sampled=True)
        yield Variant(f"her-{strategy}", Role.ESTIMATOR, build, {goal, *hindsight, *more})
