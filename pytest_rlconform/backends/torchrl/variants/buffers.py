"""The variants of the buffer role, and what each declares. Those of samplers are beside it."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

import torch
from torchrl.data import (
    LazyMemmapStorage,
    LazyTensorStorage,
    ListStorage,
    ReplayBuffer,
    TensorDictReplayBuffer,
    TensorStorage,
)
from torchrl.envs import Transform

from ....core.backend import Refusal, Variant
from ....core.roles.replay import Conventions, Offers, Saves, Spared
from ....core.traits import Trait
from ..buffer import Setup
from ..convert import native_column
from ..ensemble import EnsembleAdapter
from . import samplers
from .buffer_parts import EVERY_WAY, part, replay, sampler, variant

NO_COLUMNS = Refusal(
    AttributeError, "'list' object has no attribute", "a ListStorage holds objects, not columns"
)
ONE_ID_PER_ROW = Refusal(
    RuntimeError, "signal to be .-dimensional", "the slice sampler takes one trajectory id per row"
)
_SAVED: set[Enum] = {Trait.TEAMS, Trait.CHECKPOINT}
_UNTAGGED = Conventions(lacks=("next_info.tag",))
_SHARED = _SAVED | {Trait.SHARED}


def _stacked(items: Any) -> Any:
    return torch.stack(items) if isinstance(items, list) else items


class _Renamed(Transform):
    """Stores the action under another key, and gives it back."""

    def forward(self, data: Any) -> Any:
        return data.exclude("stored").set("action", data["stored"])

    def _inv_call(self, data: Any) -> Any:
        return data.exclude("action").set("stored", data["action"])


class _Ranked(Transform):
    """Stores the reward once more, at the root."""

    def forward(self, data: Any) -> Any:
        return data

    def _inv_call(self, data: Any) -> Any:
        return data.copy().set("rank", data["next", "reward"])


def _renaming(**options: Any) -> Any:
    return TensorDictReplayBuffer(transform=_Renamed(), **options)


def _in_a_named_folder(capacity: int) -> Any:
    return LazyMemmapStorage(capacity, scratch_dir=tempfile.mkdtemp())


def _storages() -> Iterator[Variant]:
    tensor, keyed = LazyTensorStorage, TensorDictReplayBuffer
    usual = _SHARED | EVERY_WAY | {Offers.TEXT, Offers.SAVE_HOOK}
    # A pickle of a memory-mapped storage shares its files, which is what it is for.
    mapped = (usual | {Spared.SAMPLER}) - {Saves.PICKLE}
    listed = {Trait.TEAMS, Saves.STATE, Saves.PICKLE, Offers.TEXT}
    collated = {"collate_fn": _stacked}
    yield replay("tensor-rank1", Setup(tensor), usual | {Trait.TYPICAL, Offers.MERGE})
    yield replay("tensor-rank2", Setup(tensor, lanes=3), usual | {Offers.MERGE})
    yield variant("tensor-rank1-cuda", Setup(tensor, device="cuda"), {*_SAVED, Spared.BAD_INDICES})
    yield replay(
        "preallocated-rank1",
        Setup(TensorStorage, preallocated=True, conventions=_UNTAGGED),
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
    yield replay("compressed", compressed, rows_only | EVERY_WAY)
    basics = rows_only | {Spared.SAVING, Spared.STORAGE}
    yield replay("tensor-rank2-td", Setup(tensor, keyed, 3), basics)
    yield replay("tensor-transformed", Setup(tensor, _renaming), basics)


def _options() -> Iterator[Variant]:
    """Other ways to hold the same rows."""
    tensor, keyed = LazyTensorStorage, TensorDictReplayBuffer
    rows_only: set[Enum] = {Spared.WRITES, Spared.SAMPLER}
    shared, rare = rows_only | {Trait.SHARED}, {Trait.THOROUGH}
    saved = {Spared.STORAGE, *EVERY_WAY}
    # A pytree has no `state_dict`, and its files load only into memory that exists.
    yield replay("pytree", Setup(tensor, pytree=True), shared | {Saves.PICKLE})
    yield replay("pytree-memmap", Setup(LazyMemmapStorage, pytree=True), shared | rare)
    mapped = Setup(LazyMemmapStorage, lanes=3, pytree=True)
    yield replay("pytree-memmap-rank2", mapped, rows_only | {Spared.BASICS})
    given = Setup(TensorStorage, preallocated=True, pytree=True, conventions=_UNTAGGED)
    yield replay("pytree-preallocated", given, rows_only | {Spared.STORAGE, Saves.FILES})
    # Rewards rise from row to row, so those that rank highest are the newest.
    flat = {"writer": part("TensorDictMaxValueWriter", rank_key="rank"), "transform": _Ranked}
    yield replay(
        "max-value", Setup(tensor, keyed, parts=flat), rows_only | {Saves.FILES, Saves.PICKLE}
    )
    nested = Setup(tensor, keyed, parts={"writer": part("TensorDictMaxValueWriter")})
    yield replay(
        "max-value-nested", nested, rows_only | {Spared.STORAGE, Spared.BASICS, Saves.FILES}
    )
    yield replay("one-lane", Setup(tensor, lone_lane=True), shared | {Spared.STORAGE})
    by_time = Setup(tensor, lanes=3, options={"dim_extend": 0})
    yield replay("time-first", by_time, shared | {Spared.STORAGE})
    yield replay(
        "consolidated", Setup(part("LazyTensorStorage", consolidated=True)), shared | saved
    )
    compilable = Setup(part("LazyTensorStorage", compilable=True), options={"compilable": True})
    yield replay("compilable", compilable, rows_only | saved)
    early = Setup(part("LazyTensorStorage", shared_init=True), options={"shared": True})
    yield replay("shared-init", early, shared | {Spared.STORAGE, Saves.FILES, Saves.STATE})
    named = shared | {Spared.STORAGE, Saves.FILES, Saves.STATE}
    yield replay("memmap-scratch-dir", Setup(_in_a_named_folder), named)
    counting = {"writer": part("RoundRobinWriter", track_generations=True)}
    yield replay("generations", Setup(tensor, parts=counting), rows_only | saved | rare)
    late = Setup(tensor, part("ReplayBuffer", delayed_init=True))
    yield replay("delayed", late, rows_only | saved | rare)


def _given_parts() -> Iterator[Variant]:
    """The default sampler and writers, handed over as a user's own would be."""
    traits = EVERY_WAY | {Trait.THOROUGH, Trait.SHARED, Offers.MERGE, Spared.WRITES}
    plain, keyed = part("RoundRobinWriter"), part("TensorDictRoundRobinWriter")
    for name, lanes, buffer, writer in [
        ("rank1", 1, ReplayBuffer, plain),
        ("rank2", 3, ReplayBuffer, plain),
        ("rank1-td", 1, TensorDictReplayBuffer, keyed),
    ]:
        uniform = sampler("RandomSampler")
        setup = Setup(LazyTensorStorage, buffer, lanes, uniform, parts={"writer": writer})
        yield replay(f"tensor-{name}-given", setup, traits)


def _ensembles() -> Iterator[Variant]:
    setup = Setup(LazyTensorStorage, TensorDictReplayBuffer, lanes=3)
    traits = {Spared.WRITES, Spared.STORAGE, Saves.FILES, Saves.PICKLE}
    whole = replay("ensemble", setup, traits)
    traits = set(whole.traits) - {Offers.READ, Offers.COUNTER}
    yield replace(whole, build=partial(EnsembleAdapter, setup), traits=traits)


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
    traits = {Spared.WRITES, Spared.STORAGE, Spared.SAMPLER, Spared.BASICS, Saves.FILES}
    for kind in ("Flat", "Nested", "H5"):
        for rank, lanes in [(1, 1), (2, 3)]:
            setup = Setup(
                LazyTensorStorage,
                lanes=lanes,
                conventions=_UNTAGGED,  # they take each key under "next" to be at the root too
                checkpointer=part(f"{kind}StorageCheckpointer"),
                done_keys=True,
            )
            rare = kind != "Flat" and rank == 2
            depth = {Trait.THOROUGH} if rare else set()
            yield replay(f"{kind.lower()}-checkpoint-rank{rank}", setup, {*traits, *depth})


def variants() -> Iterator[Variant]:
    for some in (
        _storages,
        _options,
        _given_parts,
        _ensembles,
        _sliced_writes,
        _checkpointers,
        samplers.variants,
    ):
        yield from some()
