"""The buffer role."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pytest_rlconform.core.backend import Refusal, Role, Variant
from pytest_rlconform.core.roles import BufferPlan, Sample
from pytest_rlconform.core.rows import Array, Rows
from pytest_rlconform.core.traits import Trait

from ..buffer import RingBuffer
from . import Part

_BUFFER_TRAITS = {Trait.TYPICAL, Trait.TEAMS, Trait.CHECKPOINT, Trait.SHARED}
_BAD_WRITE = Refusal((IndexError, ValueError), "", "a write must fit its place")


class BufferRole:
    keyed_write = "buffer.write_key(key, index, values)"

    def __init__(self, buffer: type[RingBuffer], lanes: int | None, plan: BufferPlan) -> None:
        self.plan = plan
        self.buffer = buffer(plan.length, lanes)

    def extend(self, rows: Rows) -> None:
        lanes = self.buffer.lanes
        self.buffer.extend(rows if lanes is None else rows.reshape(lanes, rows.size // lanes))

    def contents(self) -> Rows:
        return self.buffer.read(slice(None))

    def read(self, index: Any) -> Rows:
        return self.buffer.read(index)

    def sample(self, count: int) -> Sample:
        return Sample(*self.buffer.sample(count))

    def write(self, index: Any, rows: Rows) -> None:
        self.buffer[index] = rows

    def write_key(self, key: str, index: Any, values: Array) -> None:
        self.buffer.write_key(key, index, values)

    def assign_column(self, key: str, values: Array) -> None:
        self.buffer[key] = values

    def update_columns(self, rows: Rows) -> None:
        self.buffer.update(slice(None), rows.columns)

    def write_index_then_key(self, index: Any, key: str, values: Array, *, in_place: bool) -> None:
        if in_place:
            self.buffer[index][key][...] = values
        else:
            self.buffer[index][key] = values

    def write_key_then_index(self, key: str, index: Any, values: Array) -> None:
        self.buffer[key][index] = values

    def restored(self) -> BufferRole:
        fresh = BufferRole(type(self.buffer), self.buffer.lanes, self.plan)
        with tempfile.TemporaryDirectory() as folder:
            self.buffer.save(Path(folder, "buffer"))
            fresh.buffer.load(Path(folder, "buffer"))
        return fresh

    def share(self) -> None:
        self.buffer.share()


def variants(part: Part) -> Iterator[Variant]:
    for name, lanes in [("ring-rank1", None), ("ring-rank2", 3)]:
        build = partial(BufferRole, part(RingBuffer), lanes)
        yield Variant(name, Role.BUFFER, build, _BUFFER_TRAITS, lanes or 1, [_BAD_WRITE])
