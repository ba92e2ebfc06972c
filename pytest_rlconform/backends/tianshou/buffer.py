"""Replay buffers in the buffer role."""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from tianshou.data import ReplayBuffer

from ...core.outcomes import Unsupported
from ...core.roles import BufferPlan, Sample
from ...core.roles.replay import Conventions, Draw, Saves
from ...core.rows import Array, Rows
from .convert import from_row, from_rows, leaves_of, native_path, to_rows
from .releases import keyed_writer


def _holder(root: Any, key: str) -> tuple[Any, str]:
    """What holds a column, and the column's name there."""
    *groups, name = native_path(key).split(".")
    return reduce(getattr, groups, root), name


class BufferAdapter:
    """An index counts slots, filled or not, and runs through the lanes one after another."""

    keyed_write = "buffer.set_array_at_key(values, key, index)"

    def __init__(
        self, build: Callable[..., Any], lanes: int, conventions: Conventions, plan: BufferPlan
    ) -> None:
        """`build` is the buffer's class, or a function: of the capacity, and of several lanes."""
        self.build, self.lanes, self.conventions, self.plan = build, lanes, conventions, plan
        self.seed_globals(plan.seed)
        self.buffer = build(plan.length) if lanes == 1 else build(plan.length * lanes, lanes)

    def seed_globals(self, seed: int) -> None:
        np.random.seed(seed)  # what prioritised buffers and early releases sample with

    def _add(self, batch: Any, lanes: Sequence[int] | None) -> None:
        self.plan.watch("add", lambda: leaves_of(batch))
        self.buffer.add(batch, buffer_ids=None if lanes is None else np.array(lanes))

    def add(self, rows: Rows, lanes: Sequence[int]) -> None:
        batch = from_row(rows.each()[0]) if self.lanes == 1 else from_rows(rows)
        self._add(batch, None if lanes == range(self.lanes) or self.lanes == 1 else lanes)

    def extend(self, rows: Rows) -> None:
        by_lane = rows.reshape(self.lanes, rows.size // self.lanes)
        for step in range(by_lane.shape[1]):
            self._add(from_rows(by_lane.at(np.s_[:, step])), range(self.lanes))

    def merge(self, rows: Rows) -> None:
        # Large enough, and wrapped, so that its oldest row is not its first.
        other = ReplayBuffer(rows.size, **self.buffer.options)
        for row in 2 * rows.each()[:1] + rows.each()[1:]:
            other.add(from_row(row))
        self.buffer.update(other)

    def count(self) -> int:
        return len(self.buffer)

    def stored(self) -> Rows:
        return to_rows(self.buffer.sample(0)[0])

    def clear(self) -> None:
        self.buffer.reset()

    def draw(self, count: int) -> Draw:
        batch, index = self.buffer.sample(count)
        return Draw(to_rows(batch), index, batch.get("weight"))

    def prioritise(self, index: Any, priorities: Array) -> None:
        self.buffer.update_weight(index, priorities)

    def set_beta(self, beta: float) -> None:
        self.buffer.set_beta(beta)

    def save(self, way: Saves, folder: Path) -> Any:
        if way is Saves.PICKLE:
            return pickle.dumps(self.buffer)
        path = str(folder / "buffer.hdf5")
        self.buffer.save_hdf5(path)
        return path

    def load(self, way: Saves, saved: Any) -> None:
        self.buffer = (pickle.loads if way is Saves.PICKLE else type(self.buffer).load_hdf5)(saved)

    def contents(self) -> Rows:
        return self.read(np.arange(self.buffer.maxsize))

    def read(self, index: Any) -> Rows:
        return to_rows(self.buffer[index])

    def sample(self, count: int) -> Sample:
        return Sample(*self.draw(count)[:2])

    def write(self, index: Any, rows: Rows) -> None:
        if not hasattr(type(self.buffer), "__setitem__"):
            raise Unsupported("Tianshou's buffers have no call that overwrites whole rows")
        self.buffer[index] = from_rows(rows)

    def write_key(self, key: str, index: Any, values: Array) -> None:
        holder, name = _holder(self.buffer, key)
        keyed_writer(holder)(values, name, index)

    def assign_column(self, key: str, values: Array) -> None:
        setattr(*_holder(self.buffer, key), values)

    def update_columns(self, rows: Rows) -> None:
        for key, values in rows.columns.items():
            self.write_key(key, None, values)

    def write_index_then_key(self, index: Any, key: str, values: Array, *, in_place: bool) -> None:
        holder, name = _holder(self.buffer[index], key)
        if in_place:
            holder[name][...] = values
        else:
            holder[name] = values

    def write_key_then_index(self, key: str, index: Any, values: Array) -> None:
        getattr(*_holder(self.buffer, key))[index] = values

    def restored(self) -> BufferAdapter:
        fresh = BufferAdapter(self.build, self.lanes, self.conventions, self.plan)
        with tempfile.TemporaryDirectory() as folder:
            fresh.load(Saves.SNAPSHOT, self.save(Saves.SNAPSHOT, Path(folder)))
        return fresh
