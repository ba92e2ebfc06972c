"""The suite's roles, for the parts whose own interface differs from them."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pytest_rlconform.core.actions import CHOICES, HIGH, LOW
from pytest_rlconform.core.roles import BufferPlan, CollectorPlan, EpisodeStatistic, Sample
from pytest_rlconform.core.rows import Array, Leaves, Rows

from .background import BackgroundCollector
from .buffer import RingBuffer
from .collector import AsyncCollector, Collector
from .lazy_stack import LazyStack
from .vector_env import VectorEnv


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
        self.generator = np.random.default_rng(0)
        size = len(plan.probes)
        self.batch_size = plan.steps * size
        self.overshoot = size - 1 if issubclass(collector, AsyncCollector) else 0
        if plan.rank not in (None, 1, 2):
            raise ValueError(f"there is no buffer of rank {plan.rank}")
        self.buffer = (
            buffer(plan.capacity // size, size) if plan.rank == 2 else buffer(plan.capacity)
        )
        self.env = env(plan.probes)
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
            )
        except ValueError:
            self.env.close()
            raise

    def _random_policy(self, rows: Rows, weights: int) -> Rows:
        return self.plan.policy(rows, int(self.generator.integers(CHOICES)))

    def collect(self) -> Rows | None:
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


class BufferRole:
    keyed_write = "buffer.write_key(key, index, values)"

    def __init__(self, buffer: type[RingBuffer], lanes: int | None, plan: BufferPlan) -> None:
        self.plan = plan
        self.buffer = buffer(plan.length, lanes)

    def extend(self, rows: Rows) -> None:
        lanes = self.buffer.lanes
        self.buffer.extend(rows if lanes is None else rows.reshape(lanes, rows.size // lanes))

    def contents(self) -> Rows:
        return self.buffer.read(slice(None))

    def read(self, index: Any) -> Rows:
        return self.buffer.read(index)

    def sample(self, count: int) -> Sample:
        return Sample(*self.buffer.sample(count))

    def write(self, index: Any, rows: Rows) -> None:
        self.buffer[index] = rows

    def write_key(self, key: str, index: Any, values: Array) -> None:
        self.buffer.write_key(key, index, values)

    def assign_column(self, key: str, values: Array) -> None:
        self.buffer[key] = values

    def update_columns(self, rows: Rows) -> None:
        self.buffer.update(slice(None), rows.columns)

    def write_index_then_key(self, index: Any, key: str, values: Array, *, in_place: bool) -> None:
        if in_place:
            self.buffer[index][key][...] = values
        else:
            self.buffer[index][key] = values

    def write_key_then_index(self, key: str, index: Any, values: Array) -> None:
        self.buffer[key][index] = values

    def restored(self) -> BufferRole:
        fresh = BufferRole(type(self.buffer), self.buffer.lanes, self.plan)
        with tempfile.TemporaryDirectory() as folder:
            self.buffer.save(Path(folder, "buffer"))
            fresh.buffer.load(Path(folder, "buffer"))
        return fresh

    def share(self) -> None:
        self.buffer.share()


@dataclass
class ContainerRole:
    stack_class: type[LazyStack]

    def stack(self, members: list[Leaves]) -> LazyStack:
        return self.stack_class(members)
