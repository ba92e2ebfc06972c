"""The collector role."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from pytest_rlconform.core.actions import CHOICES, HIGH, LOW
from pytest_rlconform.core.backend import Refusal, Role, Variant
from pytest_rlconform.core.roles import CollectorPlan, EpisodeStatistic
from pytest_rlconform.core.roles.collector import Option
from pytest_rlconform.core.rows import Array, Rows
from pytest_rlconform.core.traits import Trait

from ..async_env import AsyncEnv
from ..background import BackgroundCollector
from ..buffer import RingBuffer
from ..collector import AsyncCollector, Collector
from ..vector_env import VectorEnv
from . import Part
from .envs import ENV_TRAITS, env

_COLLECTOR_TRAITS = ENV_TRAITS | {
    Trait.BACKGROUND,
    Trait.OWNS_BUFFER,
    Trait.RANDOM_ACTIONS,
    Trait.RECURRENT,
    Trait.RESCALES,
    Trait.RESET,
    Trait.STATISTICS,
    Trait.STEP_WRITES,
    Trait.TRAJECTORY_IDS,
    Trait.YIELDS,
}
_RANK = Refusal(ValueError, "rank|lanes", "a buffer has rank 1, or one lane for each sub-env")


class CollectorRole:
    def __init__(
        self,
        env: Callable[..., VectorEnv],
        collector: type[Collector],
        background: type[BackgroundCollector],
        buffer: type[RingBuffer],
        plan: CollectorPlan,
    ) -> None:
        self.plan, self.background_class = plan, background
        self.background: BackgroundCollector | None = None
        self.generator = np.random.default_rng(plan.seed)
        size = len(plan.probes)
        self.batch_size = plan.steps * size
        self.overshoot = size - 1 if issubclass(collector, AsyncCollector) else 0
        if plan.rank not in (None, 1, 2):
            raise ValueError(f"there is no buffer of rank {plan.rank}")
        self.buffer = (
            buffer(plan.capacity // size, size) if plan.rank == 2 else buffer(plan.capacity)
        )
        self.env = env(plan.probes)
        if Option.SEEDED in plan.options:
            self.env.seeded_reset(plan.seed)
        try:
            self.collector = collector(
                self.env,
                self._random_policy if plan.random else plan.policy,
                plan.steps,
                weights=0,
                initial_state=np.zeros(1) if plan.policy.state == "counter" else None,
                action_bounds=(LOW, HIGH) if plan.policy.normalised else None,
                buffer=self.buffer if plan.writes in ("batch", "step") else None,
                write_each_step=plan.writes == "step",
                mark_cuts=Option.CUTS in plan.options,
            )
        except ValueError:
            self.env.close()
            raise

    def _random_policy(self, rows: Rows, weights: int) -> Rows:
        return self.plan.policy(rows, int(self.generator.integers(CHOICES)))

    def collect(self) -> Rows | None:
        if Option.RESTARTS in self.plan.options:
            self.collector.reset()
        batch = self.collector.collect()
        if batch is not None and self.plan.writes == "hand":
            self.buffer.extend(batch)
            return None
        return batch

    def stored(self) -> Rows:
        return self.buffer.read(slice(None))

    def env_action(self, stored: Array) -> Array:
        return self.collector.env_action(stored)

    def set_weights(self, weights: int) -> None:
        self.collector.set_weights(weights)

    def reset(self) -> None:
        self.collector.reset()

    def seed(self, seed: int) -> None:
        self.generator = np.random.default_rng(seed)
        self.collector.reset()

    def episodes(self) -> list[EpisodeStatistic]:
        return [EpisodeStatistic(*episode) for episode in self.collector.episodes]

    def start(self) -> None:
        self.background = self.background_class(self.collector)
        self.background.start()

    def stop(self) -> None:
        if self.background:
            self.background.stop()

    def close(self) -> None:
        self.stop()
        self.collector.close()


def variants(part: Part) -> Iterator[Variant]:
    def collector(standard: type, over: Any) -> Any:
        return partial(CollectorRole, over, *map(part, (standard, BackgroundCollector, RingBuffer)))

    local: set[Enum] = {Trait.TYPICAL, Option.CUTS, Option.RESTARTS, Option.SEEDED}
    remote: set[Enum] = {Trait.PROCESSES}
    for name, build, traits in [
        ("collector-local", collector(Collector, env(part, VectorEnv, "local")), local),
        (
            "collector-shared",
            collector(Collector, env(part, VectorEnv, "shared")),
            remote,
        ),
        (
            "async-collector-pipe",
            collector(AsyncCollector, env(part, AsyncEnv, "pipe")),
            remote | {Trait.INDEPENDENT, Trait.RUNS_AHEAD},
        ),
    ]:
        size = 2 if Trait.PROCESSES in traits else 3
        yield Variant(name, Role.COLLECTOR, build, _COLLECTOR_TRAITS | traits, size, [_RANK])
