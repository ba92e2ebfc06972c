"""The variants of the buffer role, and what each declares."""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

from stable_baselines3.common import buffers
from stable_baselines3.common.buffers import DictReplayBuffer, ReplayBuffer

from ....core.backend import Refusal, Role, Variant
from ....core.roles.replay import Conventions, Offers, Saves, Spared
from ....core.traits import Trait
from ...features import declared
from ..buffer import BufferAdapter

_REPLAY = {
    Spared.WRITES,
    Offers.REPLAY,
    Offers.SEED,
    Offers.RESUMES,
    Offers.NORMALISER,
    Saves.PICKLE,
}
_LEAN_TIMEOUTS = Refusal(
    ValueError,
    "does not support optimize_memory_usage",
    "the lean layout drops the final observation, which a timeout would bootstrap from",
)
_CASTS = {
    ("reward", "float64"): "float32",
    ("action", "float64"): "float32",
    ("terminated", "bool"): "float32",
}


def conventions_for(
    *, optimize_memory_usage: bool = False, handle_timeout_termination: bool = True
) -> Conventions:
    """What a buffer that was built with these options declares."""
    return Conventions(
        lacks=("truncated", "trajectory", "next_info.tag"),
        casts=_CASTS,
        merges_flags=not handle_timeout_termination,
        drops_final=optimize_memory_usage and not handle_timeout_termination,
        drops_oldest=optimize_memory_usage,
    )


def _variant(
    name: str, cls: Callable[..., Any], lanes: int, traits: Set[Enum], **options: Any
) -> Variant:
    dicts = cls is DictReplayBuffer
    conventions = conventions_for(**options)
    build = partial(BufferAdapter, partial(cls, **options), lanes, conventions, dicts=dicts)
    traits = {*traits, *_REPLAY, *[Offers.DICTS] * dicts}
    return Variant(f"{name}-{lanes}env", Role.BUFFER, build, traits, lanes)


def variants() -> Iterator[Variant]:
    merged = {"handle_timeout_termination": False}
    spared = {Spared.STORAGE, Spared.SAMPLER, Spared.SAVING}
    for lanes in (1, 3):
        typical = {Trait.TYPICAL} if lanes > 1 else set()
        for name, cls in [("replay", ReplayBuffer), ("dict-replay", DictReplayBuffer)]:
            yield _variant(name, cls, lanes, typical)
            yield _variant(f"{name}-no-timeouts", cls, lanes, spared, **merged)
        lean = {*typical, Offers.LEAN}
        yield _variant("lean", ReplayBuffer, lanes, lean, optimize_memory_usage=True, **merged)
    one_step = partial(declared(buffers, "NStepReplayBuffer"), n_steps=1)
    yield _variant("n-step-1", one_step, 3, set())
    refused = _variant("lean-timeouts", ReplayBuffer, 1, spared, optimize_memory_usage=True)
    yield replace(refused, limits={"*": _LEAN_TIMEOUTS})
