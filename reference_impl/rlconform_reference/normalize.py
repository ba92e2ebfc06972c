"""Normalise observations by each sub-env's running mean and variance."""

from __future__ import annotations

from collections import defaultdict
from copy import deepcopy
from typing import Any

import numpy as np

from pytest_rlconform.core.roles.wrapper import Bounds
from pytest_rlconform.core.rows import Leaves

from .wrappers import Envs, Layer


class Moments:
    """Welford's method, from a faint belief in mean 0 and variance 1."""

    def __init__(self) -> None:
        self.count: float = 1e-4
        self.mean: Any = 0.0
        self.squares: Any = self.count

    def add(self, value: Any) -> None:
        self.count += 1
        change = np.asarray(value, float) - self.mean
        self.mean = self.mean + change / self.count
        self.squares = self.squares + change * (value - self.mean)

    def standardize(self, value: Any) -> Any:
        return (value - self.mean) / np.sqrt(self.squares / self.count + 1e-8)


class Normalize(Layer):
    def __init__(self, inner: Envs) -> None:
        super().__init__(inner)
        self.frozen, self.moments = False, defaultdict[tuple[int, str], Moments](Moments)
        self.space = {path: self.normalized_bounds(bounds) for path, bounds in inner.space.items()}

    def normalized_bounds(self, bounds: Bounds) -> Bounds:
        infinite = np.full(bounds.low.shape, np.inf)
        return Bounds(-infinite, infinite, np.dtype(float))

    def observe(self, env: int, observation: Leaves) -> Leaves:
        if not self.frozen:
            self.count(env, observation)
        return {path: self.moments[env, path].standardize(x) for path, x in observation.items()}

    def count(self, env: int, observation: Leaves) -> None:
        for path, value in observation.items():
            self.moments[env, path].add(value)

    def successor(self) -> Normalize:
        """A new instance with a copy of the statistics."""
        new = type(self)(self.inner)
        new.moments = deepcopy(self.moments)
        return new
