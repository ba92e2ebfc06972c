"""A ring buffer of rank 1 that stores most observations once."""

from typing import Any

from pytest_rlconform.core.rows import Leaves, Rows, is_under

from .buffer import RingBuffer


class LeanBuffer(RingBuffer):
    """A row's next observation is the observation of the row after it. Those of an episode's last
    step, and of the newest row, are kept aside."""

    def __init__(self, length: int, lanes: None = None, seed: int = 0) -> None:
        super().__init__(length, lanes, seed)
        self.aside: dict[int, Leaves] = {}

    def ends_episode(self, row: Leaves) -> bool:
        return bool(row["terminated"] or row["truncated"])

    def extend(self, rows: Rows) -> None:
        for row in rows.copy().each():
            position = int(self.written) % self.length
            if self.written and not self.ends_episode(self.live().each()[position - 1]):
                del self.aside[(position - 1) % self.length]
            following = [key for key in row if is_under(key, "next_observation")]
            self.aside[position] = {key: row.pop(key) for key in following}
            super().extend(Rows.of([row]))

    def following(self, position: int) -> Leaves:
        if position in self.aside:
            return self.aside[position]
        after = self.live().select("observation").at([(position + 1) % self.length])
        return after.renamed("observation", "next_observation").each()[0]

    def read(self, index: Any) -> Rows:
        following = Rows.of([self.following(position) for position in range(self.live().size)])
        return super().read(index) | following.at(index)
