"""The variants of the collector role, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial

from tianshou.data import AsyncCollector
from tianshou.env import DummyVectorEnv

from ....core.backend import Refusal, Role, Variant
from ....core.roles.collector import Option
from ....core.traits import Trait
from ..collector import CollectorAdapter, Setup
from .envs import ENVS

_COLLECTING = {
    Trait.OWNS_BUFFER,
    Trait.RANDOM_ACTIONS,
    Trait.RECURRENT,
    Trait.RESCALES,
    Trait.RESET,
    Trait.RESET_ENVS,
    Trait.STATISTICS,
}
_IN_LOCKSTEP = {Option.EPISODES, Option.NOISE, Option.SEEDED, Option.WARM_UP}
_ONE_ENV_ONLY = Refusal(
    (TypeError, ValueError), "Cannot use .* to collect", "a plain buffer serves one env"
)


def variants() -> Iterator[Variant]:
    for name, env_class in ENVS.items():
        remote = set() if name == "dummy" else {Trait.PROCESSES}
        independent = remote and {Trait.INDEPENDENT}
        typical = {Trait.TYPICAL} if name != "subproc" else set()
        yield _collector(f"collector-{name}", Setup(env_class), remote | typical)
        traits = remote | independent | {Trait.RUNS_AHEAD} | (set() if remote else {Trait.TYPICAL})
        yield _collector(f"async-collector-{name}", Setup(env_class, AsyncCollector), traits)
    yield _collector("collector-single-env", Setup(DummyVectorEnv), {Trait.TYPICAL}, size=1)
    yield _collector("collector-tensor-state", Setup(DummyVectorEnv, state="tensor"), set())
    yield _collector("collector-batch-state", Setup(DummyVectorEnv, state="batch"), set())


def _collector(name: str, setup: Setup, traits: set[Trait], size: int = 3) -> Variant:
    options: set[Enum] = {Option.NOTES, *(() if setup.asynchronous else _IN_LOCKSTEP)}
    return Variant(
        name,
        Role.COLLECTOR,
        partial(CollectorAdapter, setup),
        options | _COLLECTING | traits,
        size,
        [_ONE_ENV_ONLY],
    )
