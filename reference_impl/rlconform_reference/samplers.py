"""Ring buffers of rank 1 that sample in epochs, and in slices."""

import numpy as np

from pytest_rlconform.core.rows import Array, Rows

from .buffer import RingBuffer


class EpochBuffer(RingBuffer):
    """Samples each row once before any twice. Adding rows starts a new epoch."""

    remaining: Array = np.zeros(0, int)

    def extend(self, rows: Rows) -> None:
        super().extend(rows)
        self.remaining = self.remaining[:0]

    def shuffled(self) -> Array:
        return self.generator.permutation(self.live().size)

    def sample(self, count: int) -> tuple[Rows, tuple[Array, ...]]:
        """Fewer rows at an epoch's end."""
        order = self.remaining if self.remaining.size else self.shuffled()
        index, self.remaining = (order[:count],), order[count:]
        return self.read(index), index


class SliceBuffer(RingBuffer):
    """Samples consecutive steps of one trajectory, and skips those that are too short."""

    steps = 3

    def oldest_first(self) -> Array:
        written = int(self.written)
        return np.arange(max(written - self.length, 0), written) % self.length

    def candidates(self) -> Array:
        """The positions of every run of `steps` rows that were added one after another."""
        return np.lib.stride_tricks.sliding_window_view(self.oldest_first(), self.steps)

    def slices(self) -> Array:
        candidates = self.candidates()
        trajectories = self.columns["trajectory"][candidates]
        return np.compress((trajectories == trajectories[:, :1]).all(axis=1), candidates, axis=0)

    def sample(self, count: int) -> tuple[Rows, tuple[Array, ...]]:
        """Rows by slice and time."""
        index = (self.generator.choice(self.slices(), count),)
        return self.read(index), index
