"""The variants of the buffer role, and what each declares."""

from collections.abc import Iterator, Set
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

import cpprb

from ....core.backend import Refusal, Role, Variant
from ....core.roles.replay import Conventions, Offers, Saves, Spared
from ....core.traits import Trait
from ..buffer import BufferAdapter, Setup

_ONE_PROCESS = Refusal(
    TypeError, "no default __reduce__", "only the MP buffers can go to another process"
)
_REPLAY = {Spared.WRITES, Offers.REPLAY, Offers.DICTS, Offers.SCHEMA}
_PLAIN = Conventions(lacks=("next_info.tag",), appends_on_load=True)
_PRIORITISED: dict[str, Any] = {
    "conventions": replace(_PLAIN, alpha=0.7, beta=0.5, epsilon=1e-4),
    "prioritised": True,
}


def _variant(name: str, cls: Any, traits: Set[Enum], **settings: Any) -> Variant:
    setup = Setup(cls, settings.pop("conventions", _PLAIN), **settings)
    traits = {*traits, *_REPLAY, Offers.LISTING}
    # The prioritised buffers seed themselves from the system.
    traits |= {Offers.PRIORITIES, Offers.GIVEN_PRIORITIES} if setup.prioritised else {Offers.SEED}
    traits |= {Offers.LEAN} if setup.next_of or setup.conventions.given_frames > 1 else set()
    traits |= set() if Trait.SHARED in traits else {Saves.FILES}
    return Variant(name, Role.BUFFER, partial(BufferAdapter, setup), traits, 1, [_ONE_PROCESS])


def variants() -> Iterator[Variant]:
    plain, typical, storage = cpprb.ReplayBuffer, {Trait.TYPICAL}, {Spared.SAMPLER}
    sampler = {Spared.STORAGE, Spared.SAVING}
    yield _variant("replay", plain, typical)
    yield _variant("mapped", plain, storage, mapped=True)
    yield _variant(
        "float64", plain, {*storage, Spared.SAVING}, options={"default_dtype": "float64"}
    )
    for stride in (1, 3):
        options = {"stride": stride}
        yield _variant(f"reverse-{stride}", cpprb.ReverseReplayBuffer, sampler, options=options)
    stacks = replace(_PLAIN, given_frames=3)
    layouts: dict[str, dict[str, Any]] = {
        "next-of": {"next_of": True},
        "stacks": {"conventions": stacks},
        "stacks-next-of": {"conventions": stacks, "next_of": True},
    }
    for name, layout in layouts.items():
        yield _variant(name, plain, storage, **layout)
        yield _variant(
            f"{name}-unsafe", plain, {*storage, Spared.STORAGE, Spared.BASICS}, safe=False, **layout
        )
    weighted = partial(cpprb.PrioritizedReplayBuffer, alpha=0.7)
    guarded = {Offers.GUARDED_PRIORITIES}
    yield _variant("prioritised", weighted, typical, **_PRIORITISED)
    checked = partial(weighted, check_for_update=True)
    yield _variant("prioritised-checked", checked, {*guarded, *sampler}, **_PRIORITISED)
    rough = replace(_PRIORITISED["conventions"], epsilon=0.5)
    yield _variant(
        "prioritised-next-of",
        partial(weighted, eps=0.5),
        sampler,
        conventions=rough,
        prioritised=True,
        next_of=True,
    )
    shared = {Trait.SHARED}
    yield _variant("mp", cpprb.MPReplayBuffer, shared)
    by_name = {"backend": "SharedMemory"}
    yield _variant(
        "mp-shared-memory", cpprb.MPReplayBuffer, {*shared, Trait.THOROUGH}, options=by_name
    )
    weighted = partial(cpprb.MPPrioritizedReplayBuffer, alpha=0.7)
    yield _variant("mp-prioritised", weighted, {*shared, *guarded, Spared.STORAGE}, **_PRIORITISED)
