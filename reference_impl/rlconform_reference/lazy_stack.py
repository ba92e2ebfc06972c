"""A batch that keeps its members apart, so that they may differ in keys, shapes and dtypes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from pytest_rlconform.core.roles.container import Index
from pytest_rlconform.core.rows import Array, Leaves, as_array, is_under


class LazyStack:
    """Members are leaves by dotted key path. A key may name a leaf or a whole group."""

    def __init__(self, members: Iterable[Mapping[str, Any]]) -> None:
        self.items = [dict(member) for member in members]

    def members(self) -> list[Leaves]:
        return [dict(member) for member in self.items]

    def member(self, position: int) -> Leaves:
        return dict(self.items[position])

    def get(self, key: str) -> list[Any]:
        return [member[key] for member in self.items]

    def set(self, key: str, values: Array) -> None:
        self.update(LazyStack({key: value} for value in values))

    def update(self, other: LazyStack) -> None:
        self.items = [mine | theirs for mine, theirs in zip(self.items, other.items, strict=True)]

    def select(self, keys: Sequence[str]) -> LazyStack:
        return self.filtered(keys, keep=True)

    def exclude(self, keys: Sequence[str]) -> LazyStack:
        return self.filtered(keys, keep=False)

    def filtered(self, keys: Sequence[str], *, keep: bool) -> LazyStack:
        def wanted(path: str) -> bool:
            return any(is_under(path, key) for key in keys) == keep

        return type(self)({k: v for k, v in member.items() if wanted(k)} for member in self.items)

    def take(self, index: slice | list[int] | Array) -> LazyStack:
        return type(self)(self.items[position] for position in np.arange(len(self.items))[index])

    def concatenate(self, other: LazyStack) -> LazyStack:
        return type(self)(self.items + other.items)

    def pad(self, count: int) -> LazyStack:
        return type(self)(self.items + [{}] * count)

    def densify(self) -> LazyStack:
        """The same members, as views of one array for each key, of a dtype that holds them all."""
        keys = {key for member in self.items for key in member}
        if any(member.keys() != keys for member in self.items):
            raise ValueError("members with different keys have no dense form")
        dense = {key: self.column(key) for key in sorted(keys)}
        return type(self)({key: dense[key][i] for key in dense} for i in range(len(self.items)))

    def assign(self, index: Index, source: LazyStack) -> None:
        """Into the arrays that the members hold, where they can take the new values."""
        for position in np.arange(len(self.items))[index].flat:
            member = self.items[position]
            for key, value in source.items[position].items():
                if isinstance(member.get(key), np.ndarray):
                    member[key][...] = value
                else:
                    member[key] = value

    def split(self, size: int) -> list[LazyStack]:
        return [self.take(slice(start, start + size)) for start in range(0, len(self.items), size)]

    def clone(self) -> LazyStack:
        return type(self)(deepcopy(self.items))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.items,)

    def save(self, path: Path) -> None:
        np.save(path, np.array(self.items, dtype=object))

    @classmethod
    def load(cls, path: Path) -> LazyStack:
        return cls(np.load(path, allow_pickle=True))

    def column(self, key: str) -> Array:
        return np.stack([as_array(value) for value in self.get(key)])
