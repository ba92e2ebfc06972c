"""Sub-envs that step together. The caller resets those that end."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from pytest_rlconform.core.rows import Array, Leaves, Rows, prefixed, under

from .sub_env import EnvMaker
from .workers import Worker


class VectorEnv:
    autoreset: Literal["caller", "same-step", "next-step"] = "caller"

    def __init__(
        self, makers: Sequence[EnvMaker], worker: Callable[[EnvMaker], Worker] = Worker
    ) -> None:
        self.workers = [worker(make) for make in makers]
        self.latest: list[Leaves] = [{} for _ in makers]  # each sub-env's last observation

    def __len__(self) -> int:
        return len(self.workers)

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        envs = self.chosen(envs)
        for env in envs:
            self.workers[env].send("reset")
        return self.gather(envs, "observation")

    def step(
        self, action: Array, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        """Step all sub-envs, or `envs`. `state` replaces the observations that they step from."""
        envs = self.chosen(envs)
        self.dispatch(action, envs, state)
        return self.gather(envs, "next_observation")

    def rollout(self, policy: Callable[[Rows], Rows], steps: int, *, stop_at_end: bool) -> Rows:
        current, frames = self.reset().select("observation"), []
        for _ in range(steps):
            action = policy(current)["action"]
            frames.append(current | {"action": action} | self.step(action))
            ended = np.flatnonzero(frames[-1]["terminated"] | frames[-1]["truncated"]).tolist()
            if ended and stop_at_end:
                break
            self.reset(ended)
            current = Rows.of([prefixed(latest, "observation") for latest in self.latest])
        return Rows.stack(frames, axis=1)

    def close(self) -> None:
        for worker in self.workers:
            worker.close()

    def chosen(self, envs: Sequence[int] | None) -> Sequence[int]:
        return range(len(self)) if envs is None else envs

    def dispatch(self, action: Array, envs: Sequence[int], state: Rows | None) -> None:
        if len(action) != len(envs):
            raise ValueError(f"{len(action)} actions for {len(envs)} sub-envs")
        for row, env in enumerate(envs):
            given = under(state.at(row).columns, "observation") if state else self.latest[env]
            self.workers[env].send("step", action[row], given)

    def gather(self, envs: Sequence[int], key: str) -> Rows:
        rows = []
        for env in envs:
            self.latest[env], rest = self.workers[env].receive()
            rows.append({"env": env, **prefixed(self.latest[env], key), **rest})
        return Rows.of(rows)
