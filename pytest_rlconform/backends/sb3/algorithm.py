"""Build an algorithm that never learns, for its buffer and its collection loop."""

from typing import Any

import numpy as np
from stable_baselines3 import SAC
from stable_baselines3.common.vec_env import VecNormalize

from ...core.rows import flatten


class _NoOptimizer:
    """The first real one costs seconds of imports."""

    def __init__(self, *parameters: Any, **options: Any) -> None:
        pass


def build(cls: Any, policy: Any, env: Any, policy_options: Any = (), **options: Any) -> Any:
    if issubclass(cls, SAC):
        options["ent_coef"] = 0.1  # a learnt one has an optimizer of its own
    network = {"net_arch": [], "optimizer_class": _NoOptimizer, **dict(policy_options)}
    return cls(policy, env, device="cpu", policy_kwargs=network, **options)


def halving(env: Any, clip: float = np.inf, **options: Any) -> Any:
    """A normaliser with fixed statistics, whose work can be undone exactly until it clips."""
    normaliser = VecNormalize(env, False, clip_obs=clip, clip_reward=np.inf, epsilon=0, **options)
    for statistics in (normaliser.ret_rms, *flatten(normaliser.obs_rms).values()):
        statistics.var = 4 * statistics.var
    return normaliser
