"""An env's own vector entry point in the pool role."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np

from ...core.outcomes import Unsupported
from ...core.roles.native_pool import PoolPlan
from ...core.rows import Array, Rows, flatten


def entry_point(id: str, **options: Any) -> Any:
    if not hasattr(gymnasium, "VectorizeMode"):
        raise Unsupported("before 1.0, vector entry points are experimental")
    return gymnasium.make_vec(id, vectorization_mode="vector_entry_point", **options)


class PoolAdapter:
    def __init__(self, make: Callable[..., Any], plan: PoolPlan) -> None:
        limit = {"max_episode_steps": plan.limit} if plan.limit else {}
        self.env = make(num_envs=plan.size, **limit)
        self.seed: Any = plan.seed  # for the first reset

    @property
    def action_bounds(self) -> tuple[Array, Array]:
        space = self.env.single_action_space
        if isinstance(space, gymnasium.spaces.Discrete):
            return np.array(space.start), np.array(space.start + space.n - 1)
        return space.low, space.high

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Rows:
        observation, _ = self.env.reset(seed=self.seed if seed is None else seed)
        self.seed = None
        return Rows(flatten(observation, "observation"), (self.env.num_envs,))

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Rows:
        observation, reward, terminated, truncated, _ = self.env.step(action)
        signals = {"reward": reward, "terminated": terminated, "truncated": truncated}
        return Rows(flatten(observation, "observation") | signals, (self.env.num_envs,))

    def close(self) -> None:
        self.env.close()
