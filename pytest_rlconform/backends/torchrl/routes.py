"""Tensordict's ways to copy, convert, save and move a stack."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from tensordict import NonTensorData, NonTensorStack, TensorDict, is_tensor_collection

from ...core.outcomes import Blocked
from ...core.roles.container import Route
from ..routes import STANDARD_ROUTES


def _torch_save(data: Any, folder: Path) -> Any:
    torch.save(data, folder / "stack.pt")
    return torch.load(folder / "stack.pt", weights_only=False)


def _blank_text(data: Any) -> None:
    for key, value in list(data.items()):
        if isinstance(value, NonTensorStack):
            data.set(key, NonTensorStack(*[""] * len(value)))
        elif isinstance(value, NonTensorData):
            data.set(key, NonTensorData("", batch_size=value.batch_size))
        elif is_tensor_collection(value):
            _blank_text(value)


def _state_dict(data: Any, folder: Path) -> Any:
    blank = data.clone().apply(torch.zeros_like, filter_empty=False)
    _blank_text(blank)
    blank.load_state_dict(data.state_dict())
    return blank


def _folder(data: Any, folder: Path) -> Any:
    data.save(folder)
    return TensorDict.load(folder)


def _packed_file(data: Any, folder: Path) -> Any:
    data.consolidate(folder / "stack.mmap")
    return TensorDict.from_consolidated(folder / "stack.mmap")


def _hdf5(data: Any, folder: Path) -> Any:
    if not find_spec("h5py"):
        raise Blocked("h5py is not installed")
    data.to_h5(folder / "stack.h5").close()
    return TensorDict.from_h5(folder / "stack.h5", batch_size=data.batch_size).to_tensordict()


ROUTES: dict[Route, Callable[[Any, Path], Any]] = STANDARD_ROUTES | {
    Route.CLONE: lambda data, _: data.clone(),
    Route.PLAIN: lambda data, _: data.to_tensordict(retain_none=False),
    Route.DICT: lambda data, _: TensorDict.from_dict(data.to_dict(), batch_size=data.batch_size),
    Route.FLAT_KEYS: lambda data, _: data.flatten_keys().unflatten_keys(),
    Route.TORCH_SAVE: _torch_save,
    Route.STATE_DICT: _state_dict,
    Route.FOLDER: _folder,
    Route.PACKED_FILE: _packed_file,
    Route.HDF5: _hdf5,
    Route.PACKED: lambda data, _: data.consolidate(),
    Route.PACKED_BY_THREADS: lambda data, _: data.consolidate(num_threads=2),
    Route.SHARED: lambda data, _: data.share_memory_(),
    Route.MAPPED: lambda data, folder: data.memmap_(folder),
}
