"""The variants of the buffer role, and what each declares."""

from collections.abc import Callable, Iterator, Set
from enum import Enum
from functools import partial
from typing import Any

from tianshou.data import (
    CachedReplayBuffer,
    PrioritizedReplayBuffer,
    PrioritizedVectorReplayBuffer,
    ReplayBuffer,
    VectorReplayBuffer,
)

from ....core import probe
from ....core.backend import Refusal, Role, Variant
from ....core.roles import BufferPlan
from ....core.roles.replay import Conventions, Offers, Saves, Spared
from ....core.traits import Trait
from ..buffer import BufferAdapter

_BAD_WRITE = Refusal(
    (AssertionError, IndexError, TypeError, ValueError), "", "a write must fit its place"
)
_REPLAY = {
    Offers.LISTING,
    Offers.READ,
    Offers.DICTS,
    Offers.SEED,
    Offers.RESUMES,
    Saves.SNAPSHOT,
    Saves.PICKLE,
}
_EXPONENTS = {"alpha": 0.7, "beta": 0.5}
_SIBLING = {Spared.SAVING, Spared.SAMPLER, Spared.BASICS}
_LONGEST_EPISODE = 200


def _cached(cls: Any, capacity: int, lanes: int, **options: Any) -> Any:
    return cls(ReplayBuffer(capacity, **options), lanes, _LONGEST_EPISODE)


_KINDS: dict[str, tuple[Callable[..., Any], int]] = {
    "buffer": (ReplayBuffer, 1),
    "vector-buffer": (VectorReplayBuffer, 3),
    "cached": (partial(_cached, CachedReplayBuffer), 3),
    "prioritised": (PrioritizedReplayBuffer, 1),
    "prioritised-vector": (PrioritizedVectorReplayBuffer, 3),
}


def conventions_for(*, by_episode: bool = False, **options: Any) -> Conventions:
    """What a buffer that was built with these options declares."""
    frames, lean = options.get("stack_num", 1), options.get("ignore_obs_next", False)
    return Conventions(
        lacks=("trajectory", "next_info.tag") if frames > 1 else (),  # info is stacked too
        drops_final=lean,
        lags=lean,
        by_episode=by_episode,
        given_frames=frames if options.get("save_only_last_obs") else 1,
        built_frames=frames,
        skips_short=options.get("sample_avail", False),
        alpha=options.get("alpha", 1),
        beta=options.get("beta", 1),
        epsilon=2**-23,
        normalised_by="batch" if options.get("weight_norm", True) else "buffer",
    )


def _variant(name: str, kind: str, traits: Set[Enum], **options: Any) -> Variant:
    cls, lanes = _KINDS[kind]
    options |= _EXPONENTS if "prioritised" in kind else {}
    conventions = conventions_for(by_episode=kind == "cached", **options)
    traits = {*traits, *_REPLAY, *conventions.traits, Offers.MERGE if lanes == 1 else Offers.UNEVEN}
    if options.get("ignore_obs_next") or options.get("save_only_last_obs"):
        traits.add(Offers.LEAN)
    build = partial(BufferAdapter, partial(cls, **options), lanes, conventions)
    return Variant(name, Role.BUFFER, build, traits, lanes, [_BAD_WRITE])


_LAYOUTS: dict[str, dict[str, Any]] = {
    "no-next": {"ignore_obs_next": True},
    "stacks": {"stack_num": 3},
    "stacks-avail": {"stack_num": 3, "sample_avail": True},
    "last-frame": {"stack_num": 3, "save_only_last_obs": True},
    "last-frame-no-next": {"stack_num": 3, "save_only_last_obs": True, "ignore_obs_next": True},
}


def variants() -> Iterator[Variant]:
    whole = {Trait.TYPICAL, Trait.CHECKPOINT, Offers.TEXT}
    yield _variant("buffer", "buffer", whole)
    yield _variant("vector-buffer", "vector-buffer", whole)
    yield _variant("cached", "cached", {Spared.WRITES})
    for kind in ("prioritised", "prioritised-vector"):
        traits = {Spared.WRITES, Spared.STORAGE, Offers.PRIORITIES}
        yield _variant(kind, kind, traits)
        yield _variant(f"{kind}-raw-weights", kind, {*traits, *_SIBLING}, weight_norm=False)
    for kind in _KINDS:
        for layout, options in _LAYOUTS.items():
            name, traits = f"{kind}-{layout}", {Spared.WRITES, *_SIBLING}
            if kind == "buffer":
                traits -= {Spared.SAMPLER, Spared.BASICS}
            if kind != "buffer" or layout != "no-next":
                traits.add(Spared.STORAGE)
            yield _variant(name, kind, traits, **options)


def warm_up() -> None:
    """The vector buffer and the priority tree compile their kernels on first use."""
    build = partial(PrioritizedVectorReplayBuffer, **_EXPONENTS, ignore_obs_next=True)
    adapter = BufferAdapter(build, 2, Conventions(), BufferPlan())
    adapter.extend(probe.rows(4))
    adapter.sample(2)
