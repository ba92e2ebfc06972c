"""A pool of built-in envs, which resets each in the step after its episode ends."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pytest_rlconform.core import cartpole
from pytest_rlconform.core.rows import Array, Leaves, Rows


class OutOfOrderError(RuntimeError):
    """A call that the sub-envs' state does not allow."""


class Cart:
    """CartPole. With more than one life, a fall ends the episode and not the game."""

    def __init__(self, seed: int, limit: int, lives: int) -> None:
        self.limit, self.all_lives = limit, lives
        self.lives, self.elapsed, self.ended = 0, 0, True
        self.seed(seed)

    def seed(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def reset(self) -> Leaves:
        self.lives, self.elapsed = self.all_lives, 0
        return self.stand_up()

    def stand_up(self) -> Leaves:
        self.state = self.random.uniform(-cartpole.START_RANGE, cartpole.START_RANGE, 4)
        self.ended = False
        return self.row(0.0, terminated=False, truncated=False)

    def step(self, action: int) -> Leaves:
        if self.ended:
            return self.stand_up() if self.lives and self.elapsed < self.limit else self.reset()
        self.state = cartpole.advanced(self.state, action)
        self.elapsed += 1
        terminated, truncated = cartpole.overshoot(self.state) > 0, self.elapsed >= self.limit
        self.lives -= terminated
        self.ended = terminated or truncated
        return self.row(1.0, terminated=terminated, truncated=truncated)

    def row(self, reward: float, *, terminated: bool, truncated: bool) -> Leaves:
        return {
            "observation": self.state.astype(np.float32),
            "reward": reward,
            "terminated": terminated,
            "truncated": truncated,
            "elapsed": self.elapsed,
            "info.lives": self.lives,
        }


class Pool:
    def __init__(
        self,
        size: int,
        seed: int | Sequence[int],
        limit: int = 500,
        lives: int = 1,
        cart: type[Cart] = Cart,
    ) -> None:
        self.size = size
        self.carts = [cart(own, limit, lives) for own in self.seeds(seed)]
        self.ready: dict[int, Leaves] = {}  # results not yet received, oldest first

    def seeds(self, seed: int | Sequence[int]) -> Sequence[int]:
        return range(seed, seed + self.size) if isinstance(seed, int) else seed

    def chosen(self, envs: Sequence[int] | None) -> Sequence[int]:
        return range(self.size) if envs is None else envs

    def start(self, envs: Sequence[int] | None = None) -> None:
        for env in self.chosen(envs):
            self.ready.pop(env, None)
            self.ready[env] = self.carts[env].reset()

    def send(self, action: Array, envs: Sequence[int] | None = None) -> None:
        envs = self.chosen(envs)
        if len(action) != len(envs):
            raise ValueError(f"{len(action)} actions for {len(envs)} sub-envs")
        if self.ready.keys() & set(envs):
            raise OutOfOrderError("a sub-env's last result has not been received")
        self.ready |= {env: self.carts[env].step(a) for env, a in zip(envs, action, strict=True)}

    def receive(self, count: int = 2) -> Rows:
        if not self.ready:
            raise OutOfOrderError("nothing was sent")
        return Rows.of([self.ready.pop(env) | {"env": env} for env in list(self.ready)[:count]])

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Rows:
        if seed is not None:
            for env in self.chosen(envs):
                self.carts[env].seed(self.seeds(seed)[env])
        self.start(envs)
        return self.receive(self.size)

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Rows:
        self.send(action, envs)
        return self.receive(self.size)

    def close(self) -> None:
        self.ready.clear()

    @property
    def action_bounds(self) -> tuple[Array, Array]:
        return np.array(0), np.array(1)
