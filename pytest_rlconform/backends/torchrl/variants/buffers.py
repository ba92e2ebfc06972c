"""The variants of the buffer role, and what each declares. Those of samplers are beside it."""

from collections.abc import Iterator
from enum import Enum
from typing import Any

import torch
from torchrl.data import (
    LazyMemmapStorage,
    LazyTensorStorage,
    ListStorage,
    TensorDictReplayBuffer,
    TensorStorage,
)
from torchrl.envs import Transform

from ....core.backend import Refusal, Variant
from ....core.roles.replay import Conventions, Offers, Saves, Spared
from ....core.traits import Trait
from ..buffer import Setup
from ..convert import native_column
from . import samplers
from .buffer_parts import EVERY_WAY, part, replay, sampler, variant

NO_COLUMNS = Refusal(
    AttributeError, "'list' object has no attribute", "a ListStorage holds objects, not columns"
)
ONE_ID_PER_ROW = Refusal(
    RuntimeError, "signal to be .-dimensional", "the slice sampler takes one trajectory id per row"
)
_SAVED: set[Enum] = {Trait.TEAMS, Trait.CHECKPOINT}
_SHARED = _SAVED | {Trait.SHARED}


def _stacked(items: Any) -> Any:
    return torch.stack(items) if isinstance(items, list) else items


class _Renamed(Transform):
    """Stores the action under another key, and gives it back."""

    def forward(self, data: Any) -> Any:
        return data.exclude("stored").set("action", data["stored"])

    def _inv_call(self, data: Any) -> Any:
        return data.exclude("action").set("stored", data["action"])


def _renaming(**options: Any) -> Any:
    return TensorDictReplayBuffer(transform=_Renamed(), **options)


def _storages() -> Iterator[Variant]:
    tensor, keyed = LazyTensorStorage, TensorDictReplayBuffer
    usual = _SHARED | EVERY_WAY | {Offers.TEXT, Offers.SAVE_HOOK}
    # A pickle of a memory-mapped storage shares its files, which is what it is for.
    mapped = (usual | {Spared.SAMPLER}) - {Saves.PICKLE}
    listed = {Trait.TEAMS, Saves.STATE, Saves.PICKLE, Offers.TEXT}
    collated = {"collate_fn": _stacked}
    yield replay("tensor-rank1", Setup(tensor), usual | {Trait.TYPICAL, Offers.MERGE})
    yield replay("tensor-rank2", Setup(tensor, lanes=3), usual | {Offers.MERGE})
    yield variant("tensor-rank1-cuda", Setup(tensor, device="cuda"), _SAVED)
    yield replay(
        "preallocated-rank1",
        Setup(TensorStorage, preallocated=True, conventions=Conventions(lacks=("next_info.tag",))),
        (usual | {Spared.SAMPLER, Spared.SAVING}) - {Offers.TEXT},
    )
    yield replay("memmap-rank1-td", Setup(LazyMemmapStorage, keyed), mapped)
    yield replay("memmap-rank2", Setup(LazyMemmapStorage, lanes=3), mapped)
    yield replay(
        "list",
        Setup(ListStorage, options=collated),
        listed,
        refusals=(NO_COLUMNS,),
        limits={"WRITE-3/write-key": NO_COLUMNS},
    )
    stack = Setup(part("LazyStackStorage"), keyed)
    yield replay("lazystack-td", stack, listed | {Trait.TYPICAL, Spared.SAMPLER})
    rows_only = {Spared.WRITES, Spared.SAMPLER}
    compressed = Setup(part("CompressedListStorage"), options=collated)
    yield replay("compressed", compressed, rows_only | EVERY_WAY | {Trait.THOROUGH})
    basics = rows_only | {Spared.SAVING, Spared.STORAGE}
    yield replay("tensor-rank2-td", Setup(tensor, keyed, 3), basics)
    yield replay("tensor-transformed", Setup(tensor, _renaming), basics)


def _sliced_writes() -> Iterator[Variant]:
    slices = sampler(
        "SliceSampler",
        num_slices=1,
        traj_key=native_column("trajectory"),
        strict_length=False,
        truncated_key=None,  # or it marks the end of each slice, as documented
    )
    for rank, lanes in [(1, 1), (2, 3)]:
        setup = Setup(LazyTensorStorage, TensorDictReplayBuffer, lanes, slices)
        limits = {"NEST-[67]/root*": ONE_ID_PER_ROW}
        yield variant(f"tensor-rank{rank}-td-slices", setup, _SHARED, limits=limits)


def _checkpointers() -> Iterator[Variant]:
    # They take each key under "next" to be at the root too.
    conventions = Conventions(lacks=("next_info.tag",))
    traits = {Spared.WRITES, Spared.STORAGE, Spared.SAMPLER, Spared.BASICS, Saves.FILES}
    for kind in ("Flat", "Nested", "H5"):
        for rank, lanes in [(1, 1), (2, 3)]:
            setup = Setup(
                LazyTensorStorage,
                lanes=lanes,
                conventions=conventions,
                checkpointer=part(f"{kind}StorageCheckpointer"),
                done_keys=True,
            )
            rare = kind == "H5" or (kind, rank) == ("Nested", 2)
            depth = {Trait.THOROUGH} if rare else set()
            yield replay(f"{kind.lower()}-checkpoint-rank{rank}", setup, {*traits, *depth})


def variants() -> Iterator[Variant]:
    for some in (_storages, _sliced_writes, _checkpointers, samplers.variants):
        yield from some()
