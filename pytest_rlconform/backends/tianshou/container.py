"""`Batch` in the container role."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from tianshou.data import Batch

from ...core.outcomes import Unsupported
from ...core.rows import Array, Leaves, nest
from .convert import leaves_of


@dataclass
class StackAdapter:
    batch: Any

    def members(self) -> list[Leaves]:
        return [leaves_of(member) for member in self.batch]

    def member(self, position: int) -> Leaves:
        return leaves_of(self.batch[position])

    def get(self, key: str) -> list[Any]:
        return list(reduce(getitem, key.split("."), self.batch))

    def set(self, key: str, values: Array) -> None:
        *groups, name = key.split(".")
        reduce(getitem, groups, self.batch)[name] = values

    def update(self, other: StackAdapter) -> None:
        self.batch.update(other.batch)

    def select(self, keys: Sequence[str]) -> StackAdapter:
        raise Unsupported("a Batch has no call that selects keys")

    def exclude(self, keys: Sequence[str]) -> StackAdapter:
        raise Unsupported("a Batch has no call that returns it without some keys")

    def take(self, index: slice | list[int] | Array) -> StackAdapter:
        return StackAdapter(self.batch[index])

    def concatenate(self, other: StackAdapter) -> StackAdapter:
        return StackAdapter(Batch.cat([self.batch, other.batch]))

    def pad(self, count: int) -> StackAdapter:
        raise Unsupported("a Batch has no call that pads it")

    def densify(self) -> StackAdapter:
        return self  # a Batch is always dense


class ContainerAdapter:
    def stack(self, members: Sequence[Leaves]) -> StackAdapter:
        return StackAdapter(Batch.stack([nest(member) for member in members]))
