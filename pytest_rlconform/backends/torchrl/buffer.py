"""Replay buffers in the buffer role."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from tensordict import TensorDict
from torchrl.data import ReplayBuffer

from ...core import probe as probes
from ...core.roles import BufferPlan, Sample
from ...core.roles.replay import Conventions
from ...core.rows import Array, Rows, nest, prefixed
from ..features import offered
from .convert import available, from_rows, native_column, native_values, to_rows


@dataclass(frozen=True)
class Setup:
    """The parts of a buffer, each as its class or as a function that takes the same arguments."""

    storage: Callable[..., Any]
    buffer: Callable[..., Any] = ReplayBuffer
    lanes: int = 1
    sampler: Callable[[int], Any] | None = None  # from the capacity
    options: Mapping[str, Any] = field(default_factory=dict)  # for the buffer
    parts: Mapping[str, Callable[[], Any]] = field(default_factory=dict)  # options built anew
    conventions: Conventions = field(default_factory=Conventions)
    checkpointer: Callable[[], Any] | None = None
    device: str = "cpu"
    preallocated: bool = False  # the storage is handed its memory
    own_generator: bool = False
    done_keys: bool = False  # rows have all the end flags that an env's would
    lone_lane: bool = False  # the storage has rank 2, though there is one lane
    pytree: bool = False  # rows are plain dicts of tensors

    @property
    def rank(self) -> int:
        return 2 if self.lanes > 1 or self.lone_lane else 1


def _native_index(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(_native_index, index))
    return torch.as_tensor(index) if isinstance(index, np.ndarray) else index


class BufferAdapter:
    keyed_write = "buffer.set_at_(key, values, index)"
    folder: tempfile.TemporaryDirectory[str]

    def __init__(self, setup: Setup, plan: BufferPlan) -> None:
        self.setup, self.plan, self.form = setup, plan, plan.form
        self.conventions, self.capacity = setup.conventions, plan.length * setup.lanes
        self.seed_globals(plan.seed)
        self.storage = self._storage()
        self.buffer = self._buffer()
        if setup.preallocated:
            self.buffer.empty()  # it counts the memory that it is handed as rows

    def seed_globals(self, seed: int) -> None:
        torch.default_generator.manual_seed(seed)
        np.random.seed(seed)  # which the prioritised samplers use

    def _storage(self) -> Any:
        setup = self.setup
        options: dict[str, Any] = {} if setup.rank == 1 else {"ndim": 2}
        if setup.device != "cpu":
            options["device"] = available(setup.device)
        if not setup.preallocated:
            return setup.storage(self.capacity, **options)
        # By time first, and then by lane.
        leaves = {"action": self.plan.action}
        for group in ("observation", "next_observation"):
            leaves |= prefixed(self.form.leaves, group)
        row = {key: np.zeros((1, *leaf.shape), leaf.dtype) for key, leaf in leaves.items()}
        blank = probes.rows(1).select("reward", "terminated", "truncated", "trajectory") | row
        shape = (self.capacity,) if setup.rank == 1 else (self.plan.length, setup.lanes)
        memory = self._tensordict(blank.at(np.zeros(shape, int))).zero_()
        return setup.storage(self._packed(memory), **options)

    def _buffer(self) -> Any:
        setup = self.setup
        options = {**setup.options, **{name: build() for name, build in setup.parts.items()}}
        if setup.sampler:
            options["sampler"] = setup.sampler(self.capacity)
        if setup.own_generator:
            options["generator"] = torch.Generator().manual_seed(self.plan.seed)
        buffer = setup.buffer(storage=self.storage, **options)
        if setup.checkpointer:
            self.storage.checkpointer = setup.checkpointer()
        return buffer

    def _tensordict(self, rows: Rows) -> Any:
        lacking = self.conventions.lacks
        kept = Rows({k: v for k, v in rows.columns.items() if k not in lacking}, rows.shape)
        data = from_rows(kept, self.form)
        if self.setup.done_keys:
            data["next", "done"] = data["next", "terminated"] | data["next", "truncated"]
            for key in ("done", "terminated", "truncated"):
                data[key] = torch.zeros_like(data["next", key])
        return data

    def _packed(self, data: Any) -> Any:
        return data.to_dict() if self.setup.pytree else data

    def _native(self, rows: Rows) -> Any:
        return self._packed(self._tensordict(rows))

    def _rows(self, batch: Any) -> Rows:
        if self.setup.pytree:
            batch = TensorDict(batch, batch["next"]["reward"].shape[:-1])
        return to_rows(batch, self.form)

    def _by_lane(self, rows: Rows) -> Any:
        setup = self.setup
        if setup.rank == 1:
            return self._native(rows)
        if setup.options.get("dim_extend") == 0:
            return self._native(rows.at(np.arange(rows.size).reshape(setup.lanes, -1).T))
        return self._native(rows.reshape(setup.lanes, rows.size // setup.lanes))

    def extend(self, rows: Rows) -> None:
        self.buffer.extend(self._by_lane(rows))

    def contents(self) -> Rows:
        return self.read(slice(None))

    def read(self, index: Any) -> Rows:
        return self._rows(self.buffer[_native_index(index)])

    def sample(self, count: int) -> Sample:
        batch, info = self.buffer.sample(count, return_info=True)
        return Sample(self._rows(batch), info["index"])

    def write(self, index: Any, rows: Rows) -> None:
        self.buffer[_native_index(index)] = self._native(rows)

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
        fresh = type(self)(self.setup, self.plan)
        # The folder lives as long as the buffer, which may map the files in it.
        fresh.folder = tempfile.TemporaryDirectory()
        self.buffer.dumps(fresh.folder.name)
        fresh.buffer.loads(fresh.folder.name)
        return fresh

    def share(self) -> None:
        self.buffer.share()

    def _values(self, key: str, values: Array) -> Any:
        return native_values(key, values).to(available(self.setup.device))
