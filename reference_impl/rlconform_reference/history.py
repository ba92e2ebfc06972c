"""The newest steps of each lane in the order of time, as targets need them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pytest_rlconform.core.rows import Array, Rows


class History:
    def __init__(self, length: int) -> None:
        self.length = length
        self.clear()

    def clear(self) -> None:
        self.columns: dict[str, Array] = {}

    def extend(self, steps: Rows) -> None:
        """By lane and time."""
        for key, column in steps.columns.items():
            earlier = self.columns.get(key, column[:, :0])
            self.columns[key] = np.concatenate([earlier, column], axis=1)[:, -self.length :]

    def add(self, step: Rows) -> None:
        """One step of each lane."""
        self.extend(step.at(np.s_[:, None]))

    def cut(self) -> None:
        """End the running episodes, because the steps to come are of others."""
        self.columns["truncated"][:, -1] |= ~self.columns["terminated"][:, -1]

    def steps(self) -> Rows:
        return Rows(self.columns, self.columns["reward"].shape[:2]).copy()

    def minibatches(self, rows: Rows, size: int, generator: np.random.Generator) -> Iterator[Rows]:
        """An epoch over rows that were made from the steps."""
        flat, order = rows.flat(), generator.permutation(rows.size)
        return (flat.at(order[first : first + size]) for first in range(0, rows.size, size))
