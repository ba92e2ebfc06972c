"""A store of transitions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ..actions import DISCRETE
from ..forms import BOX, Form, Leaf
from ..rows import Array, Leaves, Rows, prefixed


def _unwatched(call: str, arguments: Callable[[], Leaves]) -> None:
    pass


class Normaliser(NamedTuple):
    """Observations become `(x - mean) / scale`, and rewards `x / scale`."""

    mean: float
    scale: float


@dataclass(frozen=True)
class BufferPlan:
    length: int = 24  # rows in each lane; the variant's size is the number of lanes
    form: Form = BOX
    action: Leaf = DISCRETE
    seed: int = 0
    normaliser: Normaliser | None = None  # with the trait NORMALISER: applied to each sample
    # To be told, before a call, how to look at the containers that the adapter built for it.
    watch: Callable[[str, Callable[[], Leaves]], None] = _unwatched

    @property
    def columns(self) -> dict[str, Leaf]:
        """For a library that must be told them beforehand. Rows may also bring `next_info.tag`,
        which such a buffer names in `Conventions.lacks`."""
        signals = {"reward": "float64", "terminated": "bool", "truncated": "bool"}
        return {
            **prefixed(self.form.leaves, "observation"),
            **prefixed(self.form.leaves, "next_observation"),
            "action": self.action,
            **{name: Leaf(shape=(), dtype=dtype) for name, dtype in signals.items()},
            "trajectory": Leaf(shape=(), dtype="int64"),
        }


class Sample(NamedTuple):
    rows: Rows
    index: Any  # exactly as the library returned it


class Buffer(Protocol):
    """Built from a `BufferPlan`. An index is an int, slice, list, NumPy array or tuple of those,
    or a sample's own."""

    @property
    def keyed_write(self) -> str:
        """How users spell `write_key`, for advice in messages."""

    def extend(self, rows: Rows) -> None:
        """Append flat rows. With several lanes, each gets an equal consecutive share."""

    def contents(self) -> Rows:
        """All that an index can address, laid out so that NumPy's indexing is the library's."""

    def read(self, index: Any) -> Rows: ...

    def sample(self, count: int) -> Sample: ...

    def write(self, index: Any, rows: Rows) -> None: ...

    def write_key(self, key: str, index: Any, values: Array) -> None: ...

    def assign_column(self, key: str, values: Array) -> None:
        """`buffer[key] = values`."""

    def update_columns(self, rows: Rows) -> None:
        """The library's method for overwriting whole columns."""

    def write_index_then_key(self, index: Any, key: str, values: Array, *, in_place: bool) -> None:
        """`buffer[index][key] = values`, or with `in_place` a write into what that reads."""

    def write_key_then_index(self, key: str, index: Any, values: Array) -> None:
        """`buffer[key][index] = values`."""

    def restored(self) -> Buffer:
        """CHECKPOINT: save, and load into a new buffer."""

    def share(self) -> None:
        """SHARED: make ready to be an argument of a new process."""

    def close(self) -> None: ...
