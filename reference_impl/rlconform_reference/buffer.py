"""A ring buffer whose writes land or raise, however they are spelt."""

from __future__ import annotations

import pickle
import threading
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from pytest_rlconform.core.rows import Array, Rows

from .memory import SharedArray


class RingBuffer:
    """Keeps the newest `length` rows, or with `lanes`, that many in each lane (rank 2).

    Indexing is NumPy's, over the rows stored so far: by position, or by lane and position.
    """

    def __init__(self, length: int, lanes: int | None = None, seed: int = 0) -> None:
        self.length, self.lanes = length, lanes
        self.generator = np.random.default_rng(seed)
        self.columns: dict[str, Array] = {}
        self.written = np.zeros((), np.int64)  # per lane; an array so that it can be shared
        self.shared: list[SharedArray] = []
        self.lock = threading.Lock()

    def extend(self, rows: Rows) -> None:
        """Rank 1 takes any batch, row by row. Rank 2 takes a batch by lane and time."""
        if self.lanes is None:
            rows = rows.flat()
        elif len(rows.shape) != 2 or rows.shape[0] != self.lanes:
            raise ValueError(f"a buffer of {self.lanes} lanes cannot take rows of {rows.shape}")
        *lanes, count = rows.shape
        with self.lock:
            self.columns = self.columns or {
                key: np.zeros((*lanes, self.length, *column.shape[len(rows.shape) :]), column.dtype)
                for key, column in rows.columns.items()
            }
            everything = Rows(self.columns, (*lanes, self.length))
            self.require_every_key(rows)
            positions = (self.written + np.arange(count)) % self.length
            self.put(everything, (*[slice(None) for _ in lanes], positions), rows.columns)
            self.written += count

    def clear(self) -> None:
        self.written[...] = 0

    def live(self) -> Rows:
        """The stored rows themselves, not a copy."""
        lanes = () if self.lanes is None else (self.lanes,)
        filled = slice(min(int(self.written), self.length))
        return Rows(self.columns, (*lanes, self.length)).at((*map(slice, lanes), filled))

    def read(self, index: Any) -> Rows:
        with self.lock:
            return self.live().at(index).copy()

    def sample(self, count: int) -> tuple[Rows, tuple[Array, ...]]:
        """Uniform rows, and the index that addresses them."""
        index = tuple(self.generator.integers(size, size=count) for size in self.live().shape)
        return self.read(index), index

    def write(self, index: Any, rows: Rows) -> None:
        self.require_every_key(rows)
        self.update(index, rows.columns)

    def write_key(self, key: str, index: Any, values: Any) -> None:
        self.update(index, {key: values})

    def update(self, index: Any, values: dict[str, Any]) -> None:
        with self.lock:
            self.put(self.live(), index, values)

    def put(self, target: Rows, index: Any, values: dict[str, Any]) -> None:
        """All or nothing: every value is fitted to its place before the first is written."""
        fitted = {
            key: np.broadcast_to(np.asarray(value, target[key].dtype), target[key][index].shape)
            for key, value in values.items()
        }
        for key, value in fitted.items():
            target[key][index] = value

    def require_every_key(self, rows: Rows) -> None:
        if different := rows.columns.keys() ^ self.columns.keys():
            raise ValueError(f"the rows and the buffer differ in the keys {sorted(different)}")

    def __getitem__(self, index: Any) -> Any:
        """A key gives its live column. An index gives a selection that writes through."""
        return self.live()[index] if isinstance(index, str) else Selection(self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, str):
            self.write_key(index, slice(None), value)
        else:
            self.write(index, value)

    def state(self) -> dict[str, Any]:
        with self.lock:
            return deepcopy({k: v for k, v in vars(self).items() if k not in ("lock", "shared")})

    def restore(self, state: dict[str, Any]) -> None:
        vars(self).update(deepcopy(state), shared=[])

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self.state()))

    def load(self, path: Path) -> None:
        """From a trusted file, saved by a buffer of the same length and lanes."""
        self.restore(pickle.loads(path.read_bytes()))

    def share(self) -> None:
        """Move to shared memory, after the first `extend`. One process may write at a time."""
        self.shared = [SharedArray(array) for array in (self.written, *self.columns.values())]
        self.attach()

    def attach(self) -> None:
        self.written, *columns = (array.view() for array in self.shared)
        self.columns = dict(zip(self.columns, columns, strict=True))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=threading.Lock())
        if self.shared:
            self.attach()


class Selection:
    """`buffer[index]`. Assigning a key lands in the buffer. What it reads is a read-only copy."""

    def __init__(self, buffer: RingBuffer, index: Any) -> None:
        self.buffer, self.index = buffer, index

    def __getitem__(self, key: str) -> Array:
        values = self.buffer.read(self.index)[key]
        values.flags.writeable = False
        return values

    def __setitem__(self, key: str, values: Any) -> None:
        self.buffer.write_key(key, self.index, values)
