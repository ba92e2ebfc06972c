"""`ReplayBuffer` and `VectorReplayBuffer` in the buffer role."""

from __future__ import annotations

import tempfile
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from tianshou.data import ReplayBuffer, VectorReplayBuffer

from ...core.outcomes import Unsupported
from ...core.roles import BufferPlan, Sample
from ...core.rows import Array, Rows
from .convert import from_rows, native_path, to_rows
from .releases import keyed_writer


def _holder(root: Any, key: str) -> tuple[Any, str]:
    """What holds a column, and the column's name there."""
    *groups, name = native_path(key).split(".")
    return reduce(getattr, groups, root), name


class BufferAdapter:
    """An index counts slots, filled or not, and runs through the lanes one after another."""

    keyed_write = "buffer.set_array_at_key(values, key, index)"

    def __init__(self, lanes: int, plan: BufferPlan) -> None:
        self.lanes, self.plan = lanes, plan
        np.random.seed(0)  # what early releases sample with
        self.buffer = (
            ReplayBuffer(plan.length)
            if lanes == 1
            else VectorReplayBuffer(plan.length * lanes, lanes)
        )

    def extend(self, rows: Rows) -> None:
        by_lane = rows.reshape(self.lanes, rows.size // self.lanes)
        for step in range(by_lane.shape[1]):
            self.buffer.add(from_rows(by_lane.at(np.s_[:, step])), buffer_ids=np.arange(self.lanes))

    def contents(self) -> Rows:
        return self.read(np.arange(self.buffer.maxsize))

    def read(self, index: Any) -> Rows:
        return to_rows(self.buffer[index])

    def sample(self, count: int) -> Sample:
        batch, index = self.buffer.sample(count)
        return Sample(to_rows(batch), index)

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
        fresh = BufferAdapter(self.lanes, self.plan)
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "buffer.hdf5"))
            self.buffer.save_hdf5(path)
            fresh.buffer = type(self.buffer).load_hdf5(path)
        return fresh
