"""The variants of the buffer role that differ in their sampler."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace
from enum import Enum
from typing import Any

import torch
from torchrl.data import LazyMemmapStorage, LazyTensorStorage, ReplayBuffer, TensorDictReplayBuffer

from ....core.backend import Variant
from ....core.pairs import crossed
from ....core.roles.replay import Conventions, Offers, Saves, Spared
from ....core.traits import Trait
from ..buffer import Setup
from ..convert import native_column
from .buffer_parts import EVERY_WAY, part, replay, sampler

_SAMPLER: set[Enum] = {Spared.WRITES, Spared.STORAGE, Spared.SAVING, *EVERY_WAY}
_PRIORITIES: set[Enum] = {Offers.PRIORITIES, Offers.NEW_ALPHA, Offers.MERGE, Offers.PREFILL}
_EXPONENTS: dict[str, Any] = {"alpha": 0.7, "beta": 0.5}
_LANES = {"rank1": 1, "rank2": 3}
_BOUNDARIES: dict[str, dict[str, Any]] = {
    "ids": {"traj_key": native_column("trajectory")},
    "ends": {"end_key": ("next", "done")},
}
_STACK = part("LazyStackStorage")
_RARE = {Trait.THOROUGH}
_SIBLING: set[Enum] = {Spared.SAMPLER, Spared.BASICS}


def _sampling(name: str, traits: Set[Enum], **setup: Any) -> Variant:
    # A pickle of a memory-mapped storage shares its files, and a list has no files.
    storage = setup.pop("storage", LazyTensorStorage)
    lacking = {LazyMemmapStorage: Saves.PICKLE, _STACK: Saves.FILES}.get(storage)
    return replay(name, Setup(storage, **setup), {*traits, *_SAMPLER - {lacking}})


def _rows() -> Iterator[Variant]:
    epochs, pairs = {Offers.EPOCHS}, Conventions(batch=2)
    yield _sampling("generator", set(), own_generator=True)
    for name, lanes, settings, traits in [
        ("epochs-rank1", 1, {}, set()),
        ("epochs-rank2", 3, {}, set()),
        ("epochs-in-order", 1, {"shuffle": False}, _RARE),
    ]:
        chosen = sampler("SamplerWithoutReplacement", **settings)
        yield _sampling(name, {*epochs, *traits}, lanes=lanes, sampler=chosen)
    dropping = sampler("SamplerWithoutReplacement", drop_last=True)
    fixed = {"batch_size": 2}
    yield _sampling("epochs-drop-last", epochs, sampler=dropping, options=fixed, conventions=pairs)
    ahead = {"options": fixed | {"prefetch": 3}, "conventions": replace(pairs, runs_ahead=True)}
    yield _sampling("prefetch", set(), **ahead)
    in_order = sampler("SamplerWithoutReplacement", shuffle=False)
    yield _sampling("prefetch-epochs", epochs, sampler=in_order, **ahead)
    shuffled = {"sampler": sampler("SamplerWithoutReplacement"), "own_generator": True}
    yield _sampling(
        "epochs-lazystack-generator", {*epochs, Spared.BASICS}, storage=_STACK, **shuffled
    )
    # Any column of integers serves as the version, since all versions weigh the same.
    version = native_column("trajectory")
    even = sampler(
        "StalenessAwareSampler", version_key=version, staleness_weight_fn=torch.ones_like
    )
    for rank, lanes in _LANES.items():
        yield _sampling(f"staleness-{rank}", {Spared.BASICS}, lanes=lanes, sampler=even)


def _prioritised() -> Iterator[Variant]:
    ever = Conventions(**_EXPONENTS, epsilon=1e-8)
    keyed, given = "TensorDictPrioritizedReplayBuffer", _PRIORITIES | {Offers.GIVEN_PRIORITIES}
    within = sampler("PrioritizedSampler", **_EXPONENTS, max_priority_within_buffer=True)
    for rank, lanes in _LANES.items():
        typical = {Trait.TYPICAL} if lanes == 1 else _RARE
        plain = part("PrioritizedReplayBuffer", **_EXPONENTS)
        common = {"lanes": lanes, "conventions": ever}
        yield _sampling(f"prioritised-{rank}", {*_PRIORITIES, *typical}, buffer=plain, **common)
        yield _sampling(
            f"prioritised-td-{rank}", given | _SIBLING, buffer=part(keyed, **_EXPONENTS), **common
        )
        yield _sampling(
            f"prioritised-within-{rank}",
            {*_PRIORITIES, Spared.BASICS, *(() if lanes == 1 else _RARE)},
            lanes=lanes,
            sampler=within,
            conventions=replace(ever, highest="stored"),
            own_generator=True,
        )
    # It learns of rows from its own writer's count, so none may come by another way.
    traits = {Offers.PRIORITIES, Offers.NEW_ALPHA, *_SIBLING}
    unsynced = part(keyed, **_EXPONENTS, sync=False)
    yield _sampling("prioritised-unsynced", traits, buffer=unsynced, conventions=ever)
    yield _sampling(
        "prioritised-lazystack-eps",
        {Offers.PRIORITIES, Offers.NEW_ALPHA, *_SIBLING},
        storage=_STACK,
        buffer=part("PrioritizedReplayBuffer", **_EXPONENTS, eps=0.5),
        conventions=replace(ever, epsilon=0.5),
    )
    double = part("PrioritizedReplayBuffer", **_EXPONENTS, dtype=torch.float64)
    yield _sampling(
        "prioritised-double", {Offers.PRIORITIES, *_SIBLING}, buffer=double, conventions=ever
    )


def _slices(
    name: str,
    kind: str,
    traits: Set[Enum],
    settings: dict[str, Any],
    lanes: int = 1,
    setup: Mapping[str, Any] | None = None,
    **declared: Any,
) -> Variant:
    """A buffer for tensordicts where slices are loose, and a plain one where they are strict."""
    strict = settings.get("strict_length", True)
    declared = {"slice_length": 3, "skips_short": strict, "marks_cuts": not strict} | declared
    if "num_slices" not in settings:
        settings = settings | {"slice_len": declared["slice_length"]}
    if "Prioritized" in kind:
        settings, declared = settings | _EXPONENTS, declared | _EXPONENTS | {"epsilon": 1e-8}
    return _sampling(
        name,
        {*traits, Offers.EPISODE_IDS} if "traj_key" in settings else traits,
        buffer=ReplayBuffer if strict else TensorDictReplayBuffer,
        lanes=lanes,
        sampler=sampler(kind, **settings),
        conventions=Conventions(**declared),
        done_keys=True,
        **setup or {},
    )


def _sliced() -> Iterator[Variant]:
    kinds: dict[str, tuple[str, set[Enum]]] = {
        "slices": ("SliceSampler", set()),
        "epoch-slices": ("SliceSamplerWithoutReplacement", {Offers.EPOCHS}),
        "prioritised-slices": ("PrioritizedSliceSampler", set()),
    }
    options = {
        "kind": [*kinds],
        "rank": [*_LANES],
        "by": [*_BOUNDARIES],
        "length": ["strict", "loose"],
    }
    for chosen, depth in crossed(options):
        kind, traits = kinds[chosen["kind"]]
        strict = chosen["length"] == "strict"
        if "Prioritized" in kind and strict:  # loose slices are too slow to count in thousands
            traits = _PRIORITIES
        settings = {**_BOUNDARIES[chosen["by"]], "strict_length": strict}
        name = "-".join(chosen.values())
        lanes = _LANES[chosen["rank"]]
        spared = set() if lanes == 1 else {Spared.BASICS}
        yield _slices(name, kind, {*traits, *depth, *spared}, settings, lanes)
    ids = _BOUNDARIES["ids"]
    loose, plain, weighted = (
        ids | {"strict_length": False},
        "SliceSampler",
        "PrioritizedSliceSampler",
    )
    yield _slices("slices-cached", plain, {Spared.BASICS}, ids | {"cache_values": True})
    yield _slices("slices-counted", plain, _RARE, ids | {"num_slices": 2}, batch=2)
    yield _slices("slices-span", plain, _SIBLING, ids | {"span": True}, shortest_slice=1)
    yield _slices(
        "slices-span-1", plain, _SIBLING, ids | {"span": 1}, slice_length=4, shortest_slice=3
    )
    yield _slices("slices-padded", plain, _SIBLING, loose | {"pad_output": True})
    batch_time = loose | {"output_layout": "batch_time"}
    yield _slices("slices-batch-time-rank2", plain, _RARE, batch_time, 3, marks_cuts=False)
    yield _slices(
        "slices-fragmented",
        plain,
        {Spared.BASICS},
        ids | {"fragmented": True, "step_key": ("next", "tag")},
    )
    yield _slices(
        "prioritised-slices-cached", weighted, {Spared.BASICS}, ids | {"cache_values": True}
    )
    span = ids | {"span": (False, True)}
    yield _slices("prioritised-slices-span", weighted, _SIBLING, span, shortest_slice=1)
    ends, few = _BOUNDARIES["ends"], {Spared.BASICS}
    yield _slices("slices-one-lane", plain, _SIBLING, ends, setup={"lone_lane": True})
    yield _slices("slices-of-one", plain, _SIBLING, ends, slice_length=1)
    yield _slices("prioritised-slices-of-one", weighted, _SIBLING, ids, slice_length=1)
    mapped = {"storage": LazyMemmapStorage, "own_generator": True}
    yield _slices("slices-memmap-generator", plain, few, ends, setup=mapped)
    yield _slices("slices-lazystack", plain, _SIBLING, ids, setup={"storage": _STACK})
    yield _slices("slices-streaming", "StreamingSliceSampler", few, ids)


def _sequences() -> Iterator[Variant]:
    """Slices that a sample unit grows from sampled rows."""
    for chosen, depth in crossed({"boundary": ["pad", "stop"], "rank": [*_LANES]}):
        unit = part("Sequence", length=3, episode_boundary=chosen["boundary"])
        yield _sampling(
            "-".join(["sequences", *chosen.values()]),
            {*_SIBLING, *depth},
            lanes=_LANES[chosen["rank"]],
            parts={"sample_unit": unit},
            conventions=Conventions(
                slice_length=3, shortest_slice=1 if chosen["boundary"] == "pad" else None
            ),
            done_keys=True,
        )


def variants() -> Iterator[Variant]:
    for some in (_rows, _prioritised, _sliced, _sequences):
        yield from some()
