"""The vector env and async env roles."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import Any

from pytest_rlconform.core.backend import Refusal, Role, Variant
from pytest_rlconform.core.roles.envs import EnvTrait
from pytest_rlconform.core.traits import Trait

from ..async_env import AsyncEnv, InFlightError
from ..sub_env import SubEnv
from ..vector_env import VectorEnv
from ..workers import PipeWorker, SharedMemoryWorker, Worker
from . import Part

_WORKERS = {"local": Worker, "pipe": PipeWorker, "shared": SharedMemoryWorker}
ENV_TRAITS = {Trait.TEAMS, Trait.STEP_INPUT}
_VECTOR_TRAITS = {
    *(*ENV_TRAITS, Trait.PARTIAL_STEP, Trait.ROLLOUT, Trait.IN_PLACE, EnvTrait.CALLER_RESETS),
    *(EnvTrait.PARTIAL_RESET, EnvTrait.MASKED_RESET, EnvTrait.CLOSES),
}
# These do not depend on the transport, so one variant has them.
_LOCAL_TRAITS = {
    *(Trait.TYPICAL, EnvTrait.ALL_SPACES, EnvTrait.UNEVEN, EnvTrait.SEEDS_ACTIONS, EnvTrait.INFOS),
    *(EnvTrait.OPTIONS, EnvTrait.BOUNDS, EnvTrait.OWN_BOUNDS, EnvTrait.WRAPS, EnvTrait.DESCRIBES),
    EnvTrait.HASH_SEEDS,
}
_REACH = {EnvTrait.SEEDS, EnvTrait.CONSECUTIVE_SEEDS, EnvTrait.ATTRIBUTES}
_IN_FLIGHT = Refusal(InFlightError, "", "a call must fit the steps in flight")


def env(part: Part, standard: type, transport: str) -> Any:
    worker = partial(part(_WORKERS[transport]), sub_env=part(SubEnv))
    return partial(part(standard), worker=worker)


def variants(part: Part) -> Iterator[Variant]:
    typical: set[Enum] = {Trait.TYPICAL}
    remote: set[Enum] = {Trait.PROCESSES}
    for name, traits, size in [
        ("local", _LOCAL_TRAITS | _REACH, 3),
        ("pipe", remote | {EnvTrait.MISHAPS}, 2),
        ("shared", remote | typical | _REACH, 2),
    ]:
        yield Variant(
            name, Role.VECTOR_ENV, env(part, VectorEnv, name), _VECTOR_TRAITS | traits, size
        )
    independent = remote | {Trait.INDEPENDENT, Trait.TIMEOUT, EnvTrait.MISHAPS}
    for name, traits in [("local", typical), ("pipe", independent)]:
        yield Variant(
            f"async-{name}", Role.ASYNC_ENV, env(part, AsyncEnv, name), traits, 4, [_IN_FLIGHT]
        )
