"""Library-neutral data: NumPy arrays by dotted key path, with the batch shape beside them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .outcomes import Violation

Array = NDArray[Any]
Leaves = dict[str, Any]


def join(prefix: str, path: str) -> str:
    return f"{prefix}.{path}" if prefix and path else prefix or path


def is_under(key: str, prefix: str) -> bool:
    return not prefix or key == prefix or key.startswith(prefix + ".")


def flatten(tree: Any, prefix: str = "") -> Leaves:
    """The leaves of nested dicts, tuples and lists. A position counts as a key."""
    if isinstance(tree, dict):
        children = list(tree.items())
    elif isinstance(tree, tuple | list):
        children = list(enumerate(tree))
    else:
        return {prefix: tree}
    leaves: Leaves = {}
    for name, child in children:
        leaves.update(flatten(child, join(prefix, str(name))))
    return leaves


def nest(leaves: Mapping[str, Any]) -> Any:
    """Nested dicts with these leaves. The empty path stands for a bare value."""
    if "" in leaves:
        return leaves[""]
    tree: dict[str, Any] = {}
    for path, value in leaves.items():
        *groups, name = path.split(".")
        node = tree
        for group in groups:
            node = node.setdefault(group, {})
        node[name] = value
    return tree


def under(leaves: Mapping[str, Any], prefix: str) -> Leaves:
    """The leaves at or below `prefix`, by their path from there."""
    return {
        key[len(prefix) :].removeprefix("."): value
        for key, value in leaves.items()
        if is_under(key, prefix)
    }


def prefixed(leaves: Mapping[str, Any], prefix: str) -> Leaves:
    return {join(prefix, path): value for path, value in leaves.items()}


def as_array(value: Any) -> Array:
    """Text is held as objects, because a fixed-width array would cut longer strings."""
    array = np.asarray(value)
    return array.astype(object) if array.dtype.kind == "U" else array


class Rows:
    """Columns that share leading dimensions. Nothing is copied until `copy` is called."""

    def __init__(self, columns: Mapping[str, Any], shape: Sequence[int]) -> None:
        self.columns = {key: as_array(column) for key, column in columns.items()}
        self.shape = tuple(shape)
        for key, column in self.columns.items():
            if column.shape[: len(self.shape)] != self.shape:
                message = f"{key} has shape {column.shape}, in a batch of shape {self.shape}"
                raise Violation("wrong-shape", message)

    @staticmethod
    def of(rows: Sequence[Mapping[str, Any]]) -> Rows:
        """From single rows, which have the same keys."""
        keys = rows[0] if rows else ()
        return Rows({key: np.array([row[key] for row in rows]) for key in keys}, (len(rows),))

    @staticmethod
    def stack(parts: Sequence[Rows], axis: int = 0) -> Rows:
        if not parts:
            return Rows({}, (0,))
        shape = list(parts[0].shape)
        shape.insert(axis, len(parts))
        keys = parts[0].columns
        return Rows({key: np.stack([part[key] for part in parts], axis) for key in keys}, shape)

    @staticmethod
    def concatenate(parts: Sequence[Rows]) -> Rows:
        """All the rows of all the parts, flat."""
        parts = [part.flat() for part in parts if part.size]
        if not parts:
            return Rows({}, (0,))
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0].columns}
        return Rows(columns, (sum(part.size for part in parts),))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __getitem__(self, key: str) -> Array:
        return self.columns[key]

    def __contains__(self, key: str) -> bool:
        return key in self.columns

    def __repr__(self) -> str:
        return f"Rows(shape={self.shape}, keys={list(self.columns)})"

    def at(self, index: Any) -> Rows:
        """Index the leading dimensions as NumPy would."""
        shape = np.empty(self.shape, bool)[index].shape
        return self._map(lambda column: column[index], shape)

    def each(self) -> list[Leaves]:
        """Every row on its own, in row-major order."""
        columns = self.flat().columns
        return [{key: column[i] for key, column in columns.items()} for i in range(self.size)]

    def reshape(self, *shape: int) -> Rows:
        rank = len(self.shape)
        return self._map(lambda column: column.reshape(shape + column.shape[rank:]), shape)

    def flat(self) -> Rows:
        return self.reshape(self.size)

    def copy(self) -> Rows:
        return self._map(np.copy, self.shape)

    def select(self, *prefixes: str) -> Rows:
        kept = [key for key in self.columns if any(is_under(key, prefix) for prefix in prefixes)]
        return Rows({key: self[key] for key in kept}, self.shape)

    def renamed(self, old: str, new: str) -> Rows:
        """Only the columns under `old`, moved to `new`."""
        return Rows(prefixed(under(self.columns, old), new), self.shape)

    def __or__(self, other: Rows | Mapping[str, Any]) -> Rows:
        columns = other.columns if isinstance(other, Rows) else other
        return Rows({**self.columns, **columns}, self.shape)

    def _map(self, function: Callable[[Array], Any], shape: Sequence[int]) -> Rows:
        return Rows({key: function(column) for key, column in self.columns.items()}, shape)
