"""A `ReplayBufferEnsemble` as one buffer, whose lanes are its members."""

from collections.abc import Sequence
from typing import Any

from torchrl.data import ReplayBufferEnsemble

from ...core.roles.replay import Draw
from ...core.rows import Rows
from .replay import ReplayAdapter


class EnsembleAdapter(ReplayAdapter):
    def _storage(self) -> Any:
        return [self.setup.storage(self.plan.length) for _ in range(self.setup.lanes)]

    def _buffer(self) -> Any:
        members = [self.setup.buffer(storage=storage) for storage in self.storage]
        return ReplayBufferEnsemble(*members, num_buffer_sampled=1)

    def _members(self) -> list[Any]:
        return [self.buffer[lane] for lane in range(self.setup.lanes)]

    def extend(self, rows: Rows) -> None:
        for member, share in zip(self._members(), self._by_lane(rows).unbind(0), strict=True):
            member.extend(share)

    def add(self, rows: Rows, lanes: Sequence[int]) -> None:
        for lane, row in zip(lanes, self._native(rows).unbind(0), strict=True):
            self.buffer[lane].add(row)

    def count(self) -> int:
        return sum(map(len, self._members()))

    def contents(self) -> Rows:
        return Rows.of([row for member in self._members() for row in self._rows(member[:]).each()])

    def clear(self) -> None:
        for member in self._members():
            member.empty()

    def draw(self, count: int) -> Draw:
        return Draw(self._rows(self.buffer.sample(count)).flat())
