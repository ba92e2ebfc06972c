"""Every local collector class in the collector role."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import torchrl.envs
from tensordict import TensorDict
from torchrl.data import Composite, LazyTensorStorage, TensorDictReplayBuffer, Unbounded
from torchrl.envs import TensorDictPrimer, TransformedEnv

from ...core.actions import HIGH, LOW
from ...core.policy import Policy
from ...core.probe import Probe
from ...core.roles import CollectorPlan, EpisodeStatistic
from ...core.roles.collector import Option
from ...core.rows import Array, Rows
from ..features import offered, present, required
from .collector_options import collector_options, new_weights, policy_module
from .convert import agent_shape, available, to_numpy, to_rows
from .envs import Host
from .probe import PolicyModule, vet
from .releases import collector_defaults, write_mode


@dataclass(frozen=True)
class Setup:
    kind: str
    cls: Any
    host: Host
    per_worker: int = 1
    env_backend: str = ""  # of AsyncBatchedCollector


def _env_for(policy: Policy, host: Host, probes: Sequence[Probe]) -> Any:
    env = host(probes)
    if policy.state == "counter":
        state = Composite(state=Unbounded((*env.batch_size, 1)), shape=env.batch_size)
        env = TransformedEnv(env, TensorDictPrimer(state))
    if policy.normalised:
        env = TransformedEnv(env, torchrl.envs.ActionScaling())
    return env


class CollectorAdapter:
    def __init__(self, setup: Setup, plan: CollectorPlan) -> None:
        self.setup, self.plan, self.form = setup, plan, plan.policy.probe.form
        cls, kind, share = present(setup.cls), setup.kind, setup.per_worker
        vet(plan.probes[0])
        if plan.policy.normalised:
            offered(torchrl.envs, "ActionScaling")
        makers = [
            partial(_env_for, plan.policy, setup.host, plan.probes[first : first + share])
            for first in range(0, len(plan.probes), share)
        ]
        # An env that is lent is the caller's, who keeps it from the garbage collector.
        self.source = makers[0]() if Option.LENDS_ENVS in plan.options else makers[0]
        # An asynchronous collector's batch comes from one worker.
        self.batch_size = plan.steps * (share if kind == "multiasync" else len(plan.probes))
        runs_ahead = kind in ("async", "multiasync") and plan.writes in ("batch", "step")
        self.overshoot = self.batch_size * len(makers) if runs_ahead else 0
        self.policy = policy_module(plan)
        self.buffer = self._buffer()
        self.collector = cls(
            self.source if kind in ("single", "async") else makers,
            **self._policy(cls),
            frames_per_batch=self.batch_size * math.prod(agent_shape(self.form)),
            total_frames=-1,
            **collector_defaults(kind),
            **self._options(cls),
        )
        self.batches = iter(self.collector)
        self.yielded: list[Any] = []
        self.closed = False

    def _policy(self, cls: Any) -> dict[str, Any]:
        if Option.POLICY_FACTORY in self.plan.options:
            return required(cls, policy_factory=partial(PolicyModule, self.plan.policy))
        return {"policy": self.policy}

    def _buffer(self) -> Any:
        plan = self.plan
        rank = plan.rank or (2 if self.setup.per_worker > 1 else 1)
        device = available(plan.devices.storage) if plan.devices else "cpu"
        return TensorDictReplayBuffer(
            storage=LazyTensorStorage(plan.capacity, ndim=rank, device=device)
        )

    def _options(self, cls: Any) -> dict[str, Any]:
        plan = self.plan
        options = collector_options(cls, plan, self.batch_size)
        if self.setup.env_backend:
            options |= required(cls, env_backend=self.setup.env_backend)
        if plan.random:
            options["init_random_frames"] = 1_000 * self.batch_size
        if plan.writes in ("batch", "step"):
            options |= required(cls, replay_buffer=self.buffer)
            options |= write_mode(cls, by_batch=plan.writes == "batch")
        if plan.devices:
            policy, env, storage = map(available, plan.devices)
            options |= {"policy_device": policy, "env_device": env, "storing_device": storage}
        return options

    def collect(self) -> Rows | None:
        batch = next(self.batches)
        if self.plan.writes == "hand":
            self.buffer.extend(batch)
        if self.plan.writes != "none":
            return None
        self.yielded.append(batch)
        if Option.PADDED in self.plan.options:
            batch = batch[batch["collector", "mask"]]
        # Time is the last dimension, except in AsyncBatchedCollector, where it is the first.
        return self._rows(batch, agent_dimension=-1 if self.setup.env_backend else -2)

    def _rows(self, data: Any, agent_dimension: int = -1) -> Rows:
        rows = to_rows(data, self.form, agent_dimension)
        if Option.CUTS in self.plan.options:
            rows |= {"done": to_numpy(data["next", "done"].squeeze(-1))}
        if (note := data.get("note", None)) is not None:
            rows |= {"note": to_numpy(note)}
        return rows

    def stored(self) -> Rows:
        return self._rows(self.buffer[:]) if len(self.buffer) else Rows.of([])

    def env_action(self, stored: Array) -> Array:
        if not self.plan.policy.normalised:
            return stored
        scaling = torchrl.envs.ActionScaling(loc=(HIGH + LOW) / 2, scale=(HIGH - LOW) / 2)
        return to_numpy(scaling.inv(TensorDict({"action": stored}, [len(stored)]))["action"])

    def set_weights(self, weights: int) -> None:
        if (sent := new_weights(self.collector, self.plan, weights)) is not None:
            self.collector.update_policy_weights_(sent)
            return
        with torch.no_grad():
            self.policy.weights.fill_(weights)
        if self.setup.kind == "asyncbatched":
            self.collector.update_policy_weights_(self.policy)
        elif Option.PULLS_WEIGHTS not in self.plan.options:  # these remember their policy
            self.collector.update_policy_weights_()

    def reset(self) -> None:
        self.collector.reset()

    def reset_some(self, envs: Sequence[int]) -> None:
        """A multi-process collector takes a flag for each worker."""
        flags = [env in envs for env in range(len(self.plan.probes))]
        self.collector.reset(list(envs) if self.setup.kind == "single" else flags)

    def seed(self, seed: int) -> None:
        self.collector.set_seed(seed)

    def episodes(self) -> list[EpisodeStatistic]:
        ends = [batch["next"][batch["next", "done"].squeeze(-1)] for batch in self.yielded]
        return [
            EpisodeStatistic(int(length), float(total))
            for end in ends
            for length, total in zip(end["step_count"], end["episode_reward"], strict=True)
        ]

    def start(self) -> None:
        offered(self.collector, "start")()

    def stop(self) -> None:
        self.closed = True
        self.collector.async_shutdown()

    def close(self) -> None:
        if not self.closed:
            lent = {"close_env": False} if Option.LENDS_ENVS in self.plan.options else {}
            self.collector.shutdown(**required(self.collector.shutdown, **lent))
