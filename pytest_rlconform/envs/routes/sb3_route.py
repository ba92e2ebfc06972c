"""Stable-Baselines3's vector envs."""

from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import get_start_method
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from ...core.outcomes import Unsupported
from ..drivers.spaces import is_plain, parts_of
from . import Maker, Stream
from .gymnasium_route import require_scalar_rewards, require_single_env


def require_fit(env: Any, route: str) -> None:
    require_single_env(env)
    require_scalar_rewards(env)
    nested = any(parts_of(part) for part in (parts_of(env.observation_space) or {}).values())
    whole = isinstance(env.action_space, gymnasium.spaces.Dict | gymnasium.spaces.Tuple)
    if nested or whole or not is_plain(env.observation_space) or not is_plain(env.action_space):
        raise Unsupported("by its docs, Stable-Baselines3 does not take these spaces")


def _row(batch: Any, index: int) -> Any:
    if isinstance(batch, dict):
        return {key: value[index] for key, value in batch.items()}
    return tuple(value[index] for value in batch) if isinstance(batch, tuple) else batch[index]


def play(route: str, makers: Sequence[Maker], actions: Sequence[Sequence[Any]]) -> list[Stream]:
    env = (
        DummyVecEnv(list(makers))
        if route == "dummy"
        else SubprocVecEnv(list(makers), get_start_method())
    )
    streams: list[Stream] = [[] for _ in actions]
    try:
        before = env.reset()
        for chosen in zip(*actions, strict=False):
            after, rewards, dones, infos = env.step(np.array(chosen))
            for index, info in enumerate(infos):
                last = info["terminal_observation"] if dones[index] else _row(after, index)
                row = {"observation": _row(before, index), "next_observation": last}
                # With both flags set it reports a termination, so only that one can be compared.
                terminated = dones[index] and not info["TimeLimit.truncated"]
                streams[index].append(row | {"reward": rewards[index], "terminated": terminated})
            before = after
    finally:
        with suppress(Exception):  # or it would hide what went wrong
            env.close()
    return streams
