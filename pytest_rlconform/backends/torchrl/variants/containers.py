"""The variants of the container role, and what each declares."""

from collections.abc import Iterator
from contextlib import nullcontext
from enum import Enum
from functools import partial
from typing import Any

import tensordict
import torch
from tensordict import LazyStackedTensorDict

from ....core.backend import Refusal, Role, Variant
from ....core.roles.container import Route, StackTrait
from ....core.traits import Trait
from ..container import ContainerAdapter
from ..records import record_from
from ..routes import ROUTES

_TRAITS: set[Enum] = {
    Trait.DEEP_UPDATE,
    StackTrait.OBJECTS,
    StackTrait.ASSIGN,
    StackTrait.SPLIT,
    StackTrait.GRID,
    StackTrait.TORCH_CALLS,
    StackTrait.KEY_EDITS,
    StackTrait.HDF5_BYTES,
    *ROUTES,
}
_REFUSALS = [
    Refusal(RuntimeError, "locked", "a packed, shared or mapped tensordict is locked"),
    Refusal(ValueError, "Failed to update", "a lazy stack's words for the same, until 0.15"),
    Refusal(RuntimeError, "Cannot call `view` on a lazy", "0.7 has no view of a lazy stack"),
]
_LIMITS = {
    "CKPT-4/hdf5-none": Refusal(
        TypeError, "Cannot write a NonTensorStack to h5", "HDF5 takes entries of one type only"
    )
}
_RECORD_LIMITS = _LIMITS | {
    "CKPT-4/*-key-named-copy": Refusal(
        AttributeError, "can't be used with @tensorclass", "a field may not hide a method"
    )
}
_lazy_stack = LazyStackedTensorDict.lazy_stack


def _dense_stack(parts: list[Any], axis: int) -> Any:
    """Equal non-tensor entries become one, as older releases have it by default. Entries that
    differ take the other path either way."""
    capture = getattr(tensordict.utils, "set_capture_non_tensor_stack", nullcontext)
    with capture(True):
        return torch.stack(parts, axis)


def _lazy_group(parts: list[Any], axis: int) -> Any:
    """A dense stack, in which one group is a lazy stack."""
    groups = [part.get("group", None) for part in parts]
    if groups[0] is None:
        return torch.stack(parts, axis)
    dense = torch.stack([part.exclude("group") for part in parts], axis)
    return dense.set("group", _lazy_stack(groups, axis))


def _variant(name: str, traits: set[Enum], stacker: Any, *, records: bool = False) -> Variant:
    build = partial(ContainerAdapter, stacker, *[record_from] * records)
    limits = _RECORD_LIMITS if records else _LIMITS
    return Variant(name, Role.CONTAINER, build, traits, refusals=_REFUSALS, limits=limits)


def variants() -> Iterator[Variant]:
    yield _variant("dense-stack", _TRAITS | {Trait.TYPICAL}, _dense_stack)
    uneven = {Trait.TYPICAL, Trait.SPARSE, Trait.RAGGED}
    yield _variant("lazy-stack", _TRAITS | uneven, _lazy_stack)
    yield _variant("lazy-group", _TRAITS, _lazy_group)
    # Its fields are fixed, and flat keys are none of them.
    of_records = _TRAITS - {Route.FLAT_KEYS}
    yield _variant("tensorclass", of_records, torch.stack, records=True)
    yield _variant("lazy-tensorclass", of_records, _lazy_stack, records=True)
