"""Tensordict's dense and lazy stacks in the container role."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensordict
import torch
from tensordict import LazyStackedTensorDict, NonTensorData, NonTensorStack, is_tensor_collection

from ...core.rows import Array, Leaves, join
from .convert import native_key, tensordict_of, to_native, to_numpy


def _leaves(member: Any, prefix: str = "") -> Leaves:
    leaves: Leaves = {}
    for name, value in member.items():
        if is_tensor_collection(value) and not isinstance(value, NonTensorData | NonTensorStack):
            leaves |= _leaves(value, join(prefix, name))
        else:
            leaves[join(prefix, name)] = to_numpy(value)
    return leaves


@dataclass
class StackAdapter:
    data: Any

    def members(self) -> list[Leaves]:
        return [_leaves(member) for member in self.data.unbind(0)]

    def member(self, position: int) -> Leaves:
        return _leaves(self.data[position])

    def get(self, key: str) -> list[Any]:
        return list(to_numpy(self.data.get(native_key(key))))

    def set(self, key: str, values: Array) -> None:
        self.data.set(native_key(key), to_native(values))

    def update(self, other: StackAdapter) -> None:
        self.data.update(other.data)

    def select(self, keys: Sequence[str]) -> StackAdapter:
        return StackAdapter(self.data.select(*map(native_key, keys)))

    def exclude(self, keys: Sequence[str]) -> StackAdapter:
        return StackAdapter(self.data.exclude(*map(native_key, keys)))

    def take(self, index: slice | list[int] | Array) -> StackAdapter:
        return StackAdapter(
            self.data[torch.as_tensor(index) if isinstance(index, np.ndarray) else index]
        )

    def concatenate(self, other: StackAdapter) -> StackAdapter:
        return StackAdapter(torch.cat([self.data, other.data]))

    def pad(self, count: int) -> StackAdapter:
        return StackAdapter(tensordict.pad(self.data, [0, count]))

    def densify(self) -> StackAdapter:
        return StackAdapter(self.data.contiguous())


@dataclass
class ContainerAdapter:
    lazy: bool

    def stack(self, members: Sequence[Leaves]) -> StackAdapter:
        parts = [tensordict_of(member) for member in members]
        return StackAdapter(
            LazyStackedTensorDict.lazy_stack(parts) if self.lazy else torch.stack(parts)
        )
