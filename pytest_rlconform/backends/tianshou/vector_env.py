"""Tianshou's vector envs in the vector env role and, with `wait_num`, the async env role."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from ...core.probe import Probe
from ...core.rows import Array, Rows
from ..gym_probe import GymProbe
from .convert import observations


def build(env_class: Any, probes: Sequence[Probe], wait_num: int | None = None) -> Any:
    return env_class([partial(GymProbe, probe) for probe in probes], wait_num=wait_num)


class VectorEnvAdapter:
    autoreset: Literal["caller"] = "caller"

    def __init__(
        self, env_class: Any, probes: Sequence[Probe], wait_num: int | None = None
    ) -> None:
        self.env = build(env_class, probes, wait_num)

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        return observations(self.env.reset(envs)[0], "observation")

    def step(
        self, action: Array | None, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        observation, reward, terminated, truncated, infos = self.env.step(action, envs)
        return observations(observation, "next_observation") | {
            "env": np.array([info["env_id"] for info in infos]),
            "next_info.tag": np.array([info.get("tag") for info in infos]),
            "reward": reward,
            "terminated": terminated,
            "truncated": truncated,
        }

    def close(self) -> None:
        self.env.close()


class AsyncEnvAdapter(VectorEnvAdapter):
    def __init__(self, env_class: Any, probes: Sequence[Probe]) -> None:
        super().__init__(env_class, probes, wait_num=1)

    def force_reset(self) -> Rows:
        return self.reset()

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        return self.step(action, envs)

    def receive(self, timeout: float | None = None) -> Rows:
        return self.step(None)
