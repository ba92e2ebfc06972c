"""The variants of the estimator role, and what each declares."""

from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial

from cpprb import HindsightReplayBuffer, PrioritizedReplayBuffer, ReplayBuffer

from ....core.backend import Role, Variant
from ....core.roles.estimator import Goal, Habit, Makes
from ....core.traits import Trait
from ..estimator import HindsightEstimator, NstepEstimator

_COMMON: set[Enum] = {Habit.RING, Habit.CLEARS, Habit.KEEPS_ROWS}
_WINDOWS = _COMMON | {
    Makes.WINDOWS,
    Habit.ADDS_SINGLY,
    Habit.ADDS_TOGETHER,
    Habit.ARRAYS,
    Habit.DICTS,
    Habit.HOLDS_BACK,
    Habit.NO_TERMINAL_OBSERVATION,
    Trait.CHECKPOINT,
}


def variants() -> Iterator[Variant]:
    plain, prioritized = (
        partial(NstepEstimator, cls) for cls in (ReplayBuffer, PrioritizedReplayBuffer)
    )
    table: list[tuple[str, Callable[..., object], set[Enum]]] = [
        ("n-step", plain, {Trait.TYPICAL}),
        ("n-step-one-flag", partial(plain, one_flag=True), {Habit.ONE_FLAG}),
        ("n-step-prioritized", prioritized, {Trait.TYPICAL}),
    ]
    for name, build, traits in table:
        yield Variant(name, Role.ESTIMATOR, build, _WINDOWS | traits)
    for strategy, goal in {
        "future": Goal.FUTURE,
        "final": Goal.FINAL,
        "episode": Goal.EPISODE,
        "random": Goal.ANYWHERE,
    }.items():
        typical = goal is Goal.FUTURE
        make = partial(HindsightReplayBuffer, strategy=strategy, prioritized=typical)
        copies = 1 + (1 if goal is Goal.FINAL else HindsightEstimator.GOALS)
        traits = _COMMON | {Makes.GOALS, Habit.SAMPLED, goal, *[Trait.TYPICAL] * typical}
        build = partial(HindsightEstimator, make, copies)
        yield Variant(f"her-{strategy}", Role.ESTIMATOR, build, traits)
