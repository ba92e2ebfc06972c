"""A `VecEnv` in the vector env role."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from ...core.probe import Probe
from ...core.rows import Array, Rows, flatten
from ..gym_probe import GymProbe


class VectorEnvAdapter:
    autoreset: Literal["same-step"] = "same-step"

    def __init__(self, env: Any) -> None:
        self.env = env

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        return Rows(flatten(self.env.reset(), "observation"), (self.env.num_envs,))

    def step(
        self, action: Array, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        observation, reward, done, infos = self.env.step(action)
        latest = Rows(flatten(observation, "observation"), (self.env.num_envs,))
        rows = latest.renamed("observation", "next_observation").each()
        for env in np.flatnonzero(done):
            rows[env] = flatten(infos[env].get("terminal_observation", {}), "next_observation")
        truncated = np.array([info.get("TimeLimit.truncated", False) for info in infos])
        signals = {"reward": reward, "terminated": done & ~truncated, "truncated": truncated}
        return Rows.of(rows) | signals | latest

    def close(self) -> None:
        self.env.close()


def build(
    env_class: Callable[..., Any], probes: Sequence[Probe], **options: Any
) -> VectorEnvAdapter:
    return VectorEnvAdapter(env_class([partial(GymProbe, probe) for probe in probes], **options))
