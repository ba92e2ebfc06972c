"""Replay buffers in the buffer role."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torchrl.data

from ...core import probe as probes
from ...core.roles import BufferPlan, Sample
from ...core.rows import Array, Rows, nest
from ..features import offered
from .convert import available, from_rows, native_column, native_values, to_rows


@dataclass(frozen=True)
class Setup:
    storage: str
    buffer: str = "ReplayBuffer"
    lanes: int = 1
    slices: bool = False
    device: str = "cpu"


def _native_index(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(_native_index, index))
    return torch.as_tensor(index) if isinstance(index, np.ndarray) else index


class BufferAdapter:
    keyed_write = "buffer.set_at_(key, values, index)"
    folder: tempfile.TemporaryDirectory[str]

    def __init__(self, setup: Setup, plan: BufferPlan) -> None:
        self.setup, self.plan, self.form = setup, plan, plan.form
        torch.manual_seed(0)  # the samplers' generator
        options: dict[str, Any] = {}
        if setup.slices:
            options["sampler"] = torchrl.data.SliceSampler(
                num_slices=1,
                traj_key=native_column("trajectory"),
                strict_length=False,
                truncated_key=None,  # or it marks the end of each slice, as documented
            )
        if setup.storage == "ListStorage":
            options["collate_fn"] = lambda items: (
                torch.stack(items) if isinstance(items, list) else items
            )
        self.buffer = getattr(torchrl.data, setup.buffer)(storage=self._storage(), **options)
        if setup.storage == "TensorStorage":
            self.buffer.empty()  # it counts the memory that it is handed as rows

    def _storage(self) -> Any:
        setup, capacity = self.setup, self.plan.length * self.setup.lanes
        storage = offered(torchrl.data, setup.storage)
        if setup.storage in ("ListStorage", "LazyStackStorage"):
            return storage(capacity)
        options = {"ndim": 1 if setup.lanes == 1 else 2, "device": available(setup.device)}
        if setup.storage != "TensorStorage":
            return storage(capacity, **options)
        # This one is handed its memory: by time first, and then by lane.
        blank = probes.rows(capacity, probes.Probe(form=self.form))
        shape = (capacity,) if setup.lanes == 1 else (self.plan.length, setup.lanes)
        return storage(from_rows(blank.reshape(*shape), self.form).zero_(), capacity, **options)

    def extend(self, rows: Rows) -> None:
        lanes = self.setup.lanes
        self.buffer.extend(
            from_rows(rows if lanes == 1 else rows.reshape(lanes, rows.size // lanes), self.form)
        )

    def contents(self) -> Rows:
        return self.read(slice(None))

    def read(self, index: Any) -> Rows:
        return to_rows(self.buffer[_native_index(index)], self.form)

    def sample(self, count: int) -> Sample:
        batch, info = self.buffer.sample(count, return_info=True)
        return Sample(to_rows(batch, self.form), info["index"])

    def write(self, index: Any, rows: Rows) -> None:
        self.buffer[_native_index(index)] = from_rows(rows, self.form)

    def write_key(self, key: str, index: Any, values: Array) -> None:
        set_at = offered(self.buffer, "set_at_")
        set_at(native_column(key), self._values(key, values), _native_index(index))

    def assign_column(self, key: str, values: Array) -> None:
        self.buffer[native_column(key)] = self._values(key, values)

    def update_columns(self, rows: Rows) -> None:
        columns = {
            ".".join(native_column(key)): self._values(key, rows[key]) for key in rows.columns
        }
        offered(self.buffer, "update_")(nest(columns))

    def write_index_then_key(self, index: Any, key: str, values: Array, *, in_place: bool) -> None:
        if in_place:
            self.buffer[_native_index(index)].set_(native_column(key), self._values(key, values))
        else:
            self.buffer[_native_index(index)][native_column(key)] = self._values(key, values)

    def write_key_then_index(self, key: str, index: Any, values: Array) -> None:
        self.buffer[native_column(key)][_native_index(index)] = self._values(key, values)

    def restored(self) -> BufferAdapter:
        fresh = BufferAdapter(self.setup, self.plan)
        # The folder lives as long as the buffer, which may map the files in it.
        fresh.folder = tempfile.TemporaryDirectory()
        self.buffer.dumps(fresh.folder.name)
        fresh.buffer.loads(fresh.folder.name)
        return fresh

    def share(self) -> None:
        self.buffer.share()

    def _values(self, key: str, values: Array) -> Any:
        return native_values(key, values).to(available(self.setup.device))
