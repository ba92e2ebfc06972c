"""Sub-envs that step together. The caller resets those that end."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, Literal

import numpy as np

from pytest_rlconform.core.rows import Array, Leaves, Rows, is_under, prefixed, under

from .sub_env import EnvMaker
from .workers import Worker


def _assign(name: str, value: Any, env: Any) -> None:
    setattr(env, name, value)


class VectorEnv:
    autoreset: Literal["caller", "same-step", "next-step"] = "caller"

    def __init__(
        self, makers: Sequence[EnvMaker], worker: Callable[[EnvMaker], Worker] = Worker
    ) -> None:
        self.workers = [worker(make) for make in makers]
        self.latest: list[Leaves] = [{} for _ in makers]  # each sub-env's last observation
        self.reported: list[Leaves] = [{} for _ in makers]  # and what came with each kind of call
        self.sibling = partial(type(self), makers[:1], worker)
        self.settings = self.declare()

    def __len__(self) -> int:
        return len(self.workers)

    def declare(self) -> dict[str, str]:
        return {"autoreset": self.autoreset, "size": str(len(self))}

    def describe(self) -> dict[str, str]:
        return dict(self.settings)

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        return self.restart({env: {} for env in self.chosen(envs)})

    def masked_reset(self, envs: Sequence[int], *, mask_only: bool = False) -> list[Leaves]:
        self.reset(envs)
        return [prefixed(latest, "observation") for latest in self.latest]

    def seeded_reset(self, seed: int | list[int]) -> Rows:
        seeds = seed if isinstance(seed, list) else range(seed, seed + len(self))
        return self.restart({env: {"seed": seeds[env]} for env in self.chosen(None)})

    def reset_with(self, options: dict[str, Any] | list[dict[str, Any]]) -> Rows:
        return self.restart({env: {"options": own} for env, own in self.spread(options, None)})

    def restart(self, arguments: Mapping[int, Mapping[str, Any]]) -> Rows:
        """Reset these sub-envs, each with its own arguments."""
        for env, own in arguments.items():
            self.workers[env].send("reset", **own)
        return self.gather(list(arguments), "observation")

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

    def info(self, env: int, of: Literal["reset", "step"]) -> Leaves:
        return under(self.reported[env], "info" if of == "reset" else "next_info")

    def apply(self, function: Callable[[Any], Any], envs: Sequence[int] | None) -> list[Any]:
        """What a function says of each of these envs, wherever they run."""
        envs = self.chosen(envs)
        for env in envs:
            self.workers[env].send("apply", function)
        return [self.workers[env].receive()[1]["answer"] for env in envs]

    def get_attribute(self, name: str, envs: Sequence[int] | None) -> list[Any]:
        return self.apply(attrgetter(name), envs)

    def set_attribute(self, name: str, value: Any, envs: Sequence[int] | None) -> None:
        for env, own in self.spread(value, envs):
            self.apply(partial(_assign, name, own), [env])

    def call(
        self, name: str, envs: Sequence[int] | None, *arguments: Any, **keywords: Any
    ) -> list[Any]:
        return self.apply(methodcaller(name, *arguments, **keywords), envs)

    def random_actions(self, seed: int, count: int) -> list[Any]:
        self.seeded_reset(seed)
        return [self.call("random_action", None) for _ in range(count)]

    def bounds(self, of: Literal["observation", "action"]) -> list[Rows]:
        return [Rows.of(side) for side in zip(*self.call("bounds", None, of), strict=True)]

    def wrapped(self) -> "VectorEnv":
        """A second handle on the same workers."""
        return copy(self)

    def close(self) -> None:
        for worker in self.workers:
            worker.close()

    def chosen(self, envs: Sequence[int] | None) -> Sequence[int]:
        return range(len(self)) if envs is None else envs

    def spread(self, value: Any, envs: Sequence[int] | None) -> list[tuple[int, Any]]:
        """A list has a value for each sub-env, and anything else is for all of them."""
        return [
            (env, value[env] if isinstance(value, list) else value) for env in self.chosen(envs)
        ]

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
            kind = "info" if key == "observation" else "next_info"
            others = self.reported[env].items()
            self.reported[env] = {k: v for k, v in others if not is_under(k, kind)} | rest
        # Only what all sub-envs report makes a column.
        return Rows.of([{k: row[k] for k in row if all(k in r for r in rows)} for row in rows])
