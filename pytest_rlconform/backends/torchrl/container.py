"""Tensordict's stacks in the container role."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensordict
import torch
from tensordict import NonTensorData, NonTensorStack, TensorDict, is_tensor_collection

from ...core.roles.container import Index, Route
from ...core.rows import Array, Leaves, join, nest
from ..features import offered
from .convert import native_key, to_native, to_numpy
from .routes import ROUTES


def _entries(data: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each leaf, and each group as None."""
    for name, value in data.items():
        if is_tensor_collection(value) and not isinstance(value, NonTensorData | NonTensorStack):
            yield join(prefix, name), None
            yield from _entries(value, join(prefix, name))
        elif value is not None:  # a tensorclass holds None for a field that it lacks
            yield join(prefix, name), value


def _leaves(member: Any) -> Leaves:
    return {path: to_numpy(value) for path, value in _entries(member) if value is not None}


def _native(value: Any) -> Any:
    """An index, or another argument of a call."""
    if isinstance(value, tuple):
        return tuple(map(_native, value))
    if isinstance(value, StackAdapter):
        return value.data
    return torch.as_tensor(value) if isinstance(value, np.ndarray) else value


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
        return StackAdapter(self.data[_native(index)])

    def concatenate(self, other: StackAdapter) -> StackAdapter:
        return StackAdapter(torch.cat([self.data, other.data]))

    def pad(self, count: int) -> StackAdapter:
        return StackAdapter(tensordict.pad(self.data, [0, count]))

    def densify(self) -> StackAdapter:
        return StackAdapter(self.data.contiguous())

    def via(self, route: Route, folder: Path) -> StackAdapter:
        return StackAdapter(ROUTES[route](self.data, folder))

    def groups(self) -> list[str]:
        return [path for path, value in _entries(self.data) if value is None]

    def unlock(self) -> None:
        self.data.unlock_()

    def assign(self, index: Index, source: StackAdapter) -> None:
        self.data[_native(index)] = source.data[_native(index)]

    def split(self, size: int) -> list[StackAdapter]:
        return list(map(StackAdapter, self.data.split(size)))

    def rows(self) -> list[StackAdapter]:
        return list(map(StackAdapter, self.data.unbind(0)))

    def call(self, name: str, *arguments: Any) -> Any:
        result = offered(self.data, name)(*_native(arguments))
        several = isinstance(result, tuple | list)
        return list(map(StackAdapter, result)) if several else StackAdapter(result)

    def rename(self, key: str, new: str) -> None:
        self.data.rename_key_(native_key(key), native_key(new))

    def remove(self, key: str) -> None:
        self.data.del_(native_key(key))


def _leaf(value: Any) -> Any:
    if value is None:
        return NonTensorData(None)
    return value if isinstance(value, dict) else to_native(value)


@dataclass
class ContainerAdapter:
    stacker: Callable[[list[Any], int], Any]  # as `torch.stack`
    member_from: Callable[[Any], Any] = lambda data: data  # takes a tensordict

    def stack(self, members: Sequence[Leaves]) -> StackAdapter:
        trees = [nest({path: _leaf(value) for path, value in m.items()}) for m in members]
        parts = [self.member_from(TensorDict(tree, ())) for tree in trees]
        return StackAdapter(self.stacker(parts, 0))

    def grid(self, stacks: Sequence[StackAdapter], axis: int) -> StackAdapter:
        return StackAdapter(self.stacker([stack.data for stack in stacks], axis))

    def pad_sequence(self, stacks: Sequence[StackAdapter]) -> StackAdapter:
        return StackAdapter(tensordict.pad_sequence([stack.data for stack in stacks]))
