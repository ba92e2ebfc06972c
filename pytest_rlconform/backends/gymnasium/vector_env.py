"""Gymnasium's vector envs in the vector env role."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...core.probe import Probe
from ...core.rows import Array, Rows, flatten
from ..gym_probe import GymProbe
from .releases import DEFAULT_AUTORESET, FINAL_OBSERVATION, Autoreset, autoreset_option


class VectorEnvAdapter:
    def __init__(self, env: Any, autoreset: Autoreset | None) -> None:
        self.env, self.autoreset = env, autoreset or DEFAULT_AUTORESET

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        everyone = np.arange(self.env.num_envs)
        options = None if envs is None else {"reset_mask": np.isin(everyone, envs)}
        rows = Rows(flatten(self.env.reset(options=options)[0], "observation"), everyone.shape)
        return rows if envs is None else rows.at(list(envs))

    def step(
        self, action: Array, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        observation, reward, terminated, truncated, info = self.env.step(action)
        signals = {"reward": reward, "terminated": terminated, "truncated": truncated}
        latest = Rows(flatten(observation, "next_observation"), (self.env.num_envs,))
        if self.autoreset != "same-step":
            return latest | signals
        rows = latest.each()
        for env in np.flatnonzero(info.get(f"_{FINAL_OBSERVATION}", ())):
            rows[env] = flatten(info[FINAL_OBSERVATION][env], "next_observation")
        return Rows.of(rows) | signals | latest.renamed("next_observation", "observation")

    def close(self) -> None:
        self.env.close()


def build(
    env_class: Callable[..., Any],
    autoreset: Autoreset | None,
    probes: Sequence[Probe],
    **options: Any,
) -> VectorEnvAdapter:
    makers = [partial(GymProbe, probe) for probe in probes]
    return VectorEnvAdapter(env_class(makers, **autoreset_option(autoreset), **options), autoreset)
