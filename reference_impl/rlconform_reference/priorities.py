"""A ring buffer that samples by priority."""

from typing import Any

import numpy as np

from pytest_rlconform.core.rows import Array, Rows

from .buffer import RingBuffer


class PrioritisedBuffer(RingBuffer):
    """A new row gets the highest priority seen since the buffer was last cleared."""

    alpha, beta = 0.7, 0.5

    def __init__(self, length: int, lanes: int | None = None, seed: int = 0) -> None:
        super().__init__(length, lanes, seed)
        self.priorities = np.zeros(length if lanes is None else (lanes, length))
        self.highest = 1.0

    def extend(self, rows: Rows) -> None:
        first = int(self.written)
        super().extend(rows)
        self.welcome(np.arange(first, int(self.written)) % self.length)

    def welcome(self, positions: Array) -> None:
        self.priorities[..., positions] = self.highest

    def clear(self) -> None:
        super().clear()
        self.highest = 1.0

    def prioritise(self, index: Any, priorities: Array) -> None:
        self.priorities[index] = priorities
        self.highest = max(self.highest, priorities.max())

    def set_beta(self, beta: float) -> None:
        self.beta = beta

    def chances(self) -> Array:
        mass: Array = self.priorities[..., : self.live().shape[-1]] ** self.alpha
        return np.asarray(mass / mass.sum())

    def sample(self, count: int) -> tuple[Rows, tuple[Array, ...]]:
        chances = self.chances()
        drawn = self.generator.choice(chances.size, count, p=chances.ravel())
        index = np.unravel_index(drawn, chances.shape)
        return self.read(index), index

    def weights(self, index: Any) -> Array:
        """Importance weights, of which the greatest in the buffer is 1."""
        chances = self.chances()
        return np.asarray((chances[index] / chances[chances > 0].min()) ** -self.beta)
