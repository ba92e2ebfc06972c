"""Drive a native pool, and keep what each of its sub-envs was told and gave back."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import psutil

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.progress import beat, wait_until
from pytest_rlconform.core.roles.native_pool import NativePool, PoolPlan, PoolTrait
from pytest_rlconform.core.rows import Array, Leaves, Rows

SHORT = 5  # a step limit
_PATIENCE = 300  # turns of a sub-env, in which the episodes that a check needs must end

in_step = needs(without=[PoolTrait.ASYNC])


@dataclass
class Turn:
    action: Array | None  # None is an explicit reset
    row: Leaves

    @property
    def ended(self) -> bool:
        return bool(self.row.get("terminated") or self.row.get("truncated"))


def ends(stream: Sequence[Turn]) -> list[int]:
    return [at for at, turn in enumerate(stream) if turn.ended]


class Player:
    """An action depends on its sub-env and turn alone, so no stream depends on timing."""

    def __init__(self, make: Maker[NativePool], **plan: Any) -> None:
        self.make, self.plan = make, replace(PoolPlan(make.size), **plan)
        self.pool = make(self.plan)
        self.envs = list(range(self.plan.size))
        self.streams: list[list[Turn]] = [[] for _ in self.envs]
        self.in_flight: dict[int, Array | None] = {}
        self.is_async = make.has(PoolTrait.ASYNC) and self.plan.size > 1

    def actions(self, envs: Sequence[int]) -> Array:
        low, high = self.pool.action_bounds
        randoms = [np.random.default_rng([env, len(self.streams[env])]) for env in envs]
        if low.dtype.kind == "f":
            return np.array([random.uniform(low, high) for random in randoms], low.dtype)
        return np.array([random.integers(low, high + 1) for random in randoms], low.dtype)

    def record(self, rows: Rows, asked: Sequence[int] | None = None) -> Rows:
        """`asked` is the sub-envs of a call that waits for them all."""
        beat()
        envs = rows["env"].tolist() if "env" in rows else list(self.in_flight)[: rows.size]
        if asked is not None:
            message = f"a call for the sub-envs {list(asked)} gave {rows.size} rows, of {envs}"
            require(rows.size == len(asked) and sorted(envs) == sorted(asked), "wrong-env", message)
            require(len(asked) < len(self.envs) or envs == list(asked), "wrong-order", message)
        for env, row in zip(envs, rows.copy().each(), strict=True):
            require(env in self.in_flight, "wrong-env", f"sub-env {env} gave a result unasked")
            row.pop("env", None)
            self.streams[env].append(Turn(self.in_flight.pop(env), row))
        return rows

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Rows:
        """Under ASYNC, with nothing in flight."""
        asked = self.envs if envs is None else envs
        if self.is_async:
            self.start()
            return self.drain()
        self.in_flight |= dict.fromkeys(asked)
        return self.record(self.pool.reset(envs, seed), asked)

    def step(self, envs: Sequence[int] | None = None, action: Array | None = None) -> Rows:
        """Under ASYNC, sends to those of the sub-envs that are idle, and receives once."""
        asked = self.envs if envs is None else envs
        if self.is_async:
            self.send([env for env in asked if env not in self.in_flight])
            return self.record(self.pool.receive())
        action = self.actions(asked) if action is None else action
        self.in_flight |= dict(zip(asked, action.copy(), strict=True))
        return self.record(self.pool.step(action, envs), asked)

    def start(self, envs: Sequence[int] | None = None) -> None:
        self.pool.start(envs)
        self.in_flight |= dict.fromkeys(self.envs if envs is None else envs)

    def send(self, envs: Sequence[int]) -> None:
        action = self.actions(envs)
        self.pool.send(action.copy(), envs)
        self.in_flight |= dict(zip(envs, action, strict=True))

    def drain(self) -> Rows:
        """With an even number in flight."""
        parts = []
        while self.in_flight:
            parts.append(self.record(self.pool.receive()))
        return Rows.concatenate(parts)

    def play_until(self, done: Callable[[list[Turn]], bool]) -> list[list[Turn]]:
        """Each sub-env's shortest stream that is `done`, from a reset if there was none."""
        if not any(self.streams):
            self.reset()
        lengths: dict[int, int] = {}
        while True:
            for env, stream in enumerate(self.streams):
                if env not in lengths and done(stream):
                    lengths[env] = len(stream)
            if len(lengths) == len(self.envs):
                return [stream[: lengths[env]] for env, stream in enumerate(self.streams)]
            waiting = [len(self.streams[env]) for env in self.envs if env not in lengths]
            arrived(min(waiting) < _PATIENCE, f"enough episodes ended in {_PATIENCE} steps")
            self.step()

    def episodes(self, count: int) -> list[list[Turn]]:
        """Up to the first turn of the next one."""
        return self.play_until(lambda stream: len(ends(stream[:-1])) >= count)

    def turns(self, count: int) -> list[list[Turn]]:
        return self.play_until(lambda stream: len(stream) >= count)


def _is_running(thread: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(thread).status() != psutil.STATUS_SLEEPING
    return False


def settle() -> None:
    """Wait until the pool's threads have done all that they can, since they have no gate."""
    if sys.platform == "linux":  # which gives the state of each thread under its own id
        others = {int(id) for id in os.listdir("/proc/self/task")} - {threading.get_native_id()}
        wait_until(lambda: not any(map(_is_running, others)), "the pool's threads to rest")
