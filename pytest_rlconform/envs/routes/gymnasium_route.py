"""Gymnasium's vector envs, in their default autoreset mode."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import gymnasium
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

from ...core.outcomes import Unsupported
from ..drivers.spaces import has_tuple, is_plain, parts_of
from . import Maker, Stream, transition

_NEXT_STEP = not gymnasium.__version__.startswith("0.")


def require_single_env(env: Any) -> None:
    if not isinstance(env, gymnasium.Env) or isinstance(env, gymnasium.vector.VectorEnv):
        raise Unsupported("this library's stack is replayed for a single Gymnasium env only")


def require_scalar_rewards(env: Any) -> None:
    if hasattr(env.unwrapped, "reward_space"):
        raise Unsupported("this library's vector envs hold one reward for each sub-env")


def require_arrays(env: Any) -> None:
    observations, actions = env.observation_space, env.action_space
    if (
        has_tuple(observations)
        or parts_of(actions)
        or not all(map(is_plain, (observations, actions)))
    ):
        raise Unsupported(
            "it is replayed for arrays, or dicts of them, with an array as the action"
        )


def require_fit(env: Any, route: str) -> None:
    require_single_env(env)
    require_scalar_rewards(env)
    if route == "async-shared" and not is_plain(env.observation_space):
        raise Unsupported("shared memory is replayed for spaces of arrays")


def play(route: str, makers: Sequence[Maker], actions: Sequence[Sequence[Any]]) -> list[Stream]:
    env: Any = (
        SyncVectorEnv(makers)
        if route == "sync"
        else AsyncVectorEnv(makers, shared_memory=route == "async-shared")
    )
    try:
        return _streams(env, actions)
    finally:
        with suppress(Exception):  # or it would hide what went wrong
            env.close()


def _streams(env: Any, actions: Sequence[Sequence[Any]]) -> list[Stream]:
    streams: list[Stream] = [[] for _ in actions]
    before = list(iterate(env.observation_space, env.reset()[0]))
    restarting = [False] * len(actions)
    while all(len(stream) < len(lane) for stream, lane in zip(streams, actions, strict=True)):
        chosen = [lane[len(stream)] for stream, lane in zip(streams, actions, strict=True)]
        empty: Any = create_empty_array(env.single_action_space, len(chosen))
        batch, *outcome, info = env.step(concatenate(env.single_action_space, chosen, empty))
        after = list(iterate(env.observation_space, batch))
        for index, (reward, terminated, truncated) in enumerate(zip(*outcome, strict=True)):
            ended = terminated or truncated
            last = info["final_observation"][index] if ended and not _NEXT_STEP else after[index]
            if not restarting[index]:
                streams[index].append(
                    transition(before[index], last, reward, terminated, truncated)
                )
            restarting[index] = ended and _NEXT_STEP
        before = after
    return streams
