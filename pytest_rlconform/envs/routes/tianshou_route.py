"""Tianshou's vector envs, and its collector with a buffer."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, ShmemVectorEnv, SubprocVectorEnv

from ...backends.tianshou.releases import COLLECTOR_NEEDS_RESET, PolicyBase
from . import Maker, Stream, transition
from .gymnasium_route import require_arrays, require_single_env

_CLASSES = {"subproc": SubprocVectorEnv, "shmem": ShmemVectorEnv}


def require_fit(env: Any, route: str) -> None:
    require_single_env(env)
    require_arrays(env)


class _Recorded(PolicyBase):  # type: ignore[misc]
    def __init__(self, space: Any, actions: Sequence[Sequence[Any]]) -> None:
        super().__init__(action_space=space, action_scaling=False, action_bound_method=None)
        self.remaining = zip(*actions, strict=False)

    def forward(self, batch: Any, state: Any = None, **options: Any) -> Any:
        return Batch(act=np.array(next(self.remaining)))

    def learn(self, *arguments: Any, **options: Any) -> Any:
        raise NotImplementedError

    @staticmethod
    def _compile() -> None:
        """The base class spends ten seconds on a learner's kernels, which collecting never uses."""


def _plain(value: Any) -> Any:
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, Batch) else value


def _collected(env: Any, actions: Sequence[Sequence[Any]]) -> list[Stream]:
    steps, size = min(map(len, actions)), len(actions)
    buffer = VectorReplayBuffer(steps * size, size)
    collector = Collector(_Recorded(env.action_space[0], actions), env, buffer)
    if COLLECTOR_NEEDS_RESET:
        collector.reset()
    collector.collect(n_step=steps * size)
    rows = [
        transition(
            *(_plain(row[key]) for key in ("obs", "obs_next", "rew", "terminated", "truncated"))
        )
        for row in map(buffer.__getitem__, buffer.sample_indices(0))
    ]
    return [rows[start : start + steps] for start in range(0, steps * size, steps)]


def _stepped(env: Any, actions: Sequence[Sequence[Any]]) -> list[Stream]:
    streams: list[Stream] = [[] for _ in actions]
    # Shared memory is documented to be reused, so each result is read before the next call.
    before = list(deepcopy(env.reset()[0]))
    for chosen in zip(*actions, strict=False):
        after, *outcome, _ = deepcopy(env.step(np.array(chosen)))
        for index, (reward, terminated, truncated) in enumerate(zip(*outcome, strict=True)):
            streams[index].append(
                transition(before[index], after[index], reward, terminated, truncated)
            )
            before[index] = (
                deepcopy(env.reset(index)[0][0]) if terminated or truncated else after[index]
            )
    return streams


def play(route: str, makers: Sequence[Maker], actions: Sequence[Sequence[Any]]) -> list[Stream]:
    env = _CLASSES.get(route, DummyVectorEnv)(list(makers))
    try:
        return _collected(env, actions) if route == "collector" else _stepped(env, actions)
    finally:
        with suppress(Exception):  # or it would hide what went wrong
            env.close()
