"""`Batch` in the container role."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import h5py  # type: ignore[import-untyped, unused-ignore]
import numpy as np
import torch
from tianshou.data import Batch, to_numpy, to_torch
from tianshou.data.utils.converter import from_hdf5, to_hdf5

from ...core.outcomes import Unsupported
from ...core.roles.container import Index, Route
from ...core.rows import Array, Leaves, join, nest
from ..features import offered
from ..routes import STANDARD_ROUTES
from .convert import leaves_of


def _through_hdf5(batch: Any, folder: Path) -> Any:
    with h5py.File(folder / "batch.h5", "w") as file:
        to_hdf5({"batch": batch}, file)
    with h5py.File(folder / "batch.h5") as file:
        return from_hdf5(file)["batch"]


ROUTES: dict[Route, Callable[[Any, Path], Any]] = STANDARD_ROUTES | {
    Route.CLONE: lambda batch, _: type(batch)(batch, copy=True),
    Route.TENSORS: lambda batch, _: to_numpy(to_torch(batch)),
    Route.DICT: lambda batch, _: type(batch)(offered(batch, "to_dict")()),
    Route.HDF5: _through_hdf5,
}


def _leaves(member: Any) -> Leaves:
    leaves = leaves_of(member).items()
    return {key: v.numpy() if isinstance(v, torch.Tensor) else v for key, v in leaves}


def _groups(batch: Any, prefix: str = "") -> Iterator[str]:
    for name, value in batch.items():
        if isinstance(value, Batch):
            yield join(prefix, name)
            yield from _groups(value, join(prefix, name))


@dataclass
class StackAdapter:
    batch: Any

    def members(self) -> list[Leaves]:
        return [_leaves(member) for member in self.batch]

    def member(self, position: int) -> Leaves:
        return _leaves(self.batch[position])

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
        return StackAdapter(type(self.batch).cat([self.batch, other.batch]))

    def pad(self, count: int) -> StackAdapter:
        raise Unsupported("a Batch has no call that pads it")

    def densify(self) -> StackAdapter:
        return self  # a Batch is always dense

    def via(self, route: Route, folder: Path) -> StackAdapter:
        return StackAdapter(ROUTES[route](self.batch, folder))

    def groups(self) -> list[str]:
        return list(_groups(self.batch))

    def unlock(self) -> None:
        """A Batch is never locked."""

    def assign(self, index: Index, source: StackAdapter) -> None:
        self.batch[index] = source.batch[index]

    def split(self, size: int) -> list[StackAdapter]:
        return list(map(StackAdapter, self.batch.split(size, shuffle=False)))

    def rows(self) -> list[StackAdapter]:
        return list(map(StackAdapter, self.batch))


def as_tensor(value: Any) -> Any:
    is_number = np.asarray(value).dtype.kind in "biuf"
    return torch.as_tensor(np.asarray(value)) if is_number else value


@dataclass
class ContainerAdapter:
    batch_class: Any
    leaf_from: Callable[[Any], Any] = lambda value: value

    def stack(self, members: Sequence[Leaves]) -> StackAdapter:
        rows = [nest({key: self.leaf_from(v) for key, v in member.items()}) for member in members]
        return StackAdapter(self.batch_class.stack(rows))

    def grid(self, stacks: Sequence[StackAdapter], axis: int) -> StackAdapter:
        return StackAdapter(self.batch_class.stack([stack.batch for stack in stacks], axis))
