"""One env, and the commands that a worker runs on it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pytest_rlconform.core.rows import Leaves, as_array, flatten

from .memory import SharedArray

# An env has Gymnasium's `reset()` and `step(action)`. With `reads_input` set, `step` also takes
# the last observation. With `in_place` set, it is given arrays to write its observations into.
EnvMaker = Callable[[], Any]


def observation_layout(make: EnvMaker) -> Leaves:
    """An array for each leaf of fixed size, learnt from an env that is then thrown away."""
    leaves = {path: as_array(leaf) for path, leaf in flatten(make().reset()[0]).items()}
    return {path: np.zeros_like(leaf) for path, leaf in leaves.items() if leaf.dtype != object}


class SubEnv:
    def __init__(self, make: EnvMaker, shared: dict[str, SharedArray]) -> None:
        self.env = make()
        self.shared = {path: array.view() for path, array in shared.items()}
        self.out: Leaves = {}
        if getattr(self.env, "in_place", False):
            self.out = self.shared or observation_layout(make)
            self.env.write_into(self.out)

    def reset(self, **arguments: Any) -> tuple[Leaves, Leaves]:
        observation, info = self.env.reset(**arguments)
        return self.publish(observation), flatten(info, "info")

    def step(self, action: Any, state: Leaves) -> tuple[Leaves, Leaves]:
        inputs = (action, state) if getattr(self.env, "reads_input", False) else (action,)
        observation, reward, terminated, truncated, info = self.env.step(*inputs)
        rest = {"reward": reward, "terminated": terminated, "truncated": truncated}
        return self.publish(observation), rest | flatten(info, "next_info")

    def apply(self, function: Callable[[Any], Any]) -> tuple[Leaves, Leaves]:
        return {}, {"answer": function(self.env)}

    def close(self) -> None:
        if hasattr(self.env, "close"):
            self.env.close()

    def publish(self, observation: Any) -> Leaves:
        """Put what fits in shared memory, and return the rest, safe from the env's next write."""
        leaves = self.out or flatten(observation)
        if leaves is not self.shared:
            for path, array in self.shared.items():
                array[...] = leaves[path]
        return {path: np.array(leaf) for path, leaf in leaves.items() if path not in self.shared}
