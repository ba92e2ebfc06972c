"""What the variants of buffers and of samplers are made with."""

import importlib
from collections.abc import Callable, Mapping, Set
from enum import Enum
from functools import partial
from typing import Any

import torchrl.data
from torchrl.data.replay_buffers import samplers

from ....core.backend import Refusal, Role, Variant
from ....core.outcomes import Blocked
from ....core.roles.replay import Offers, Saves
from ...features import declared, required
from ..buffer import Setup
from ..replay import ReplayAdapter

BAD_WRITE = Refusal(
    (AssertionError, IndexError, KeyError, RuntimeError, TypeError, ValueError),
    "",
    "a write must fit its place",
)
STAYS_HERE = Refusal(
    RuntimeError,
    "(Cannot share a storage .*|cannot be shared) between processes",
    "lists and priority trees belong to one process",
)
NOTHING_TO_SAVE = Refusal(
    RuntimeError,
    "Cannot save an? .*non-initialized",
    "a storage gets its layout from its first rows",
)
REPLAY: set[Enum] = {
    Offers.LISTING,
    Offers.READ,
    Offers.DICTS,
    Offers.SEED,
    Offers.RESUMES,
    Offers.COUNTER,
}
EVERY_WAY: set[Enum] = {Saves.FILES, Saves.STATE, Saves.PICKLE}


def _build(
    name: str, cls: Any, settings: Mapping[str, Any], *arguments: Any, **options: Any
) -> Any:
    if "Prioritized" in name:
        try:
            importlib.import_module("torchrl._torchrl")
        except ImportError as error:
            raise Blocked(f"TorchRL's C++ extension does not load: {error}") from None
    return cls(*arguments, **required(cls, **settings), **options)


def part(name: str, **settings: Any) -> Callable[..., Any]:
    """A class of TorchRL's with these settings. A release may lack either."""
    owner = samplers if name.endswith(("Sampler", "Replacement")) else torchrl.data
    return partial(_build, name, declared(owner, name), settings)


def _without_capacity(build: Callable[[], Any], capacity: int) -> Any:
    return build()


def sampler(name: str, **settings: Any) -> Callable[[int], Any]:
    build = part(name, **settings)
    return build if "Prioritized" in name else partial(_without_capacity, build)


def variant(
    name: str,
    setup: Setup,
    traits: Set[Enum],
    refusals: tuple[Refusal, ...] = (),
    limits: Mapping[str, Refusal] | None = None,
) -> Variant:
    build, refusals = (
        partial(ReplayAdapter, setup),
        (BAD_WRITE, STAYS_HERE, NOTHING_TO_SAVE, *refusals),
    )
    return Variant(name, Role.BUFFER, build, traits, setup.lanes, refusals, limits or {})


def replay(name: str, setup: Setup, traits: Set[Enum], **more: Any) -> Variant:
    own = {Offers.OWN_GENERATOR} if setup.own_generator else set()
    return variant(name, setup, {*traits, *own, *REPLAY, *setup.conventions.traits}, **more)
