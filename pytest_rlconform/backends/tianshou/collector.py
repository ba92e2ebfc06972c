"""`Collector` and `AsyncCollector` in the collector role."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from tianshou.data import (
    AsyncCollector,
    Batch,
    Collector,
    ReplayBuffer,
    VectorReplayBuffer,
    to_numpy,
)

from ...core.outcomes import Unsupported
from ...core.policy import Policy
from ...core.roles import CollectorPlan, EpisodeStatistic
from ...core.roles.collector import Option
from ...core.rows import Array, Rows
from ..gym_probe import action_space
from . import vector_env
from .convert import leaves_of, to_rows
from .releases import COLLECTOR_NEEDS_RESET, PolicyBase


@dataclass(frozen=True)
class Setup:
    env_class: Any
    collector: Any = Collector
    # The three types of hidden state that a policy may return.
    state: Literal["array", "tensor", "batch"] = "array"

    @property
    def asynchronous(self) -> bool:
        return issubclass(self.collector, AsyncCollector)


class ProbePolicy(PolicyBase):
    notes = False

    def __init__(self, policy: Policy, setup: Setup) -> None:
        super().__init__(
            action_space=action_space(policy.probe),
            action_scaling=policy.normalised,
            action_bound_method="clip" if policy.normalised else None,
        )
        self.decide, self.setup, self.weights = policy, setup, 0
        # AsyncCollector breaks on a policy without state. COLL-10 says so; other rules avoid it.
        self.has_state = policy.state == "counter" or (policy.state == "any" and setup.asynchronous)

    def forward(self, batch: Any, state: Any = None, **options: Any) -> Any:
        count = len(batch.obs)
        state = state.hidden if isinstance(state, Batch) else state
        columns = {"state": np.zeros((count, 1)) if state is None else to_numpy(state)}
        if self.decide.reads_info:
            columns["info.tag"] = batch.info.tag
        decision = self.decide(
            Rows(leaves_of(batch.obs, "observation") | columns, (count,)), self.weights
        )
        hidden = decision.columns.get("state", columns["state"])
        forms = {"array": hidden, "tensor": torch.as_tensor(hidden), "batch": Batch(hidden=hidden)}
        return Batch(
            act=decision["action"],
            state=forms[self.setup.state] if self.has_state else None,
            **({"policy": Batch(note=batch.obs[:, 3].copy())} if self.notes else {}),
        )

    def add_exploration_noise(self, act: Array, batch: Any) -> Array:
        return act + 0.25

    exploration_noise = add_exploration_noise  # its name before 2.0

    def learn(self, *arguments: Any, **options: Any) -> Any:
        raise NotImplementedError

    @staticmethod
    def _compile() -> None:
        """The base class spends ten seconds on a learner's kernels, which collecting never uses."""


class CollectorAdapter:
    def __init__(self, setup: Setup, plan: CollectorPlan) -> None:
        size = len(plan.probes)
        if plan.rank not in (None, 1, 2):
            raise Unsupported(f"Tianshou has no buffer of rank {plan.rank}")
        self.plan, self.batch_size = plan, plan.steps * size
        self.overshoot = size - 1 if setup.asynchronous else 0
        plain = plan.rank == 1 or (plan.rank is None and size == 1)
        self.buffer = (
            ReplayBuffer(plan.capacity) if plain else VectorReplayBuffer(plan.capacity, size)
        )
        self.policy = ProbePolicy(plan.policy, setup)
        self.policy.notes = Option.NOTES in plan.options
        self.env = vector_env.build(setup.env_class, plan.probes, 1 if setup.asynchronous else None)
        if Option.SEEDED in plan.options:
            self.env.seed(plan.seed)
        self.collector = setup.collector(
            self.policy, self.env, self.buffer, exploration_noise=Option.NOISE in plan.options
        )
        if COLLECTOR_NEEDS_RESET:
            self.collector.reset()
        self.reported: list[EpisodeStatistic] = []

    def collect(self) -> None:
        plan = self.plan
        count = (
            {"n_episode": plan.steps}
            if Option.EPISODES in plan.options
            else {"n_step": self.batch_size}
        )
        warming = Option.WARM_UP in plan.options and not len(self.buffer)
        stats = self.collector.collect(**count, random=plan.random or warming)
        self.reported += map(EpisodeStatistic, stats.lens.tolist(), stats.returns.tolist())

    def stored(self) -> Rows:
        if not len(self.buffer):
            return Rows.of([])
        batch = self.buffer[self.buffer.sample_indices(0)]
        return to_rows(batch) | ({"note": batch.policy.note} if "note" in batch.policy else {})

    def env_action(self, stored: Array) -> Array:
        return np.asarray(self.policy.map_action(stored))

    def set_weights(self, weights: int) -> None:
        self.policy.weights = weights

    def reset(self) -> None:
        self.collector.reset(reset_buffer=False)

    def reset_envs(self) -> None:
        self.collector.reset_env()

    def episodes(self) -> list[EpisodeStatistic]:
        return self.reported

    def close(self) -> None:
        self.env.close()
