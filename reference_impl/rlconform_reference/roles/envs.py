"""The vector env and async env roles."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from pytest_rlconform.core.backend import Refusal, Role, Variant
from pytest_rlconform.core.traits import Trait

from ..async_env import AsyncEnv, InFlightError
from ..sub_env import SubEnv
from ..vector_env import VectorEnv
from ..workers import PipeWorker, SharedMemoryWorker, Worker
from . import Part

_WORKERS = {"local": Worker, "pipe": PipeWorker, "shared": SharedMemoryWorker}
ENV_TRAITS = {Trait.TEAMS, Trait.STEP_INPUT}
_VECTOR_TRAITS = ENV_TRAITS | {Trait.PARTIAL_STEP, Trait.ROLLOUT, Trait.IN_PLACE}
_IN_FLIGHT = Refusal(InFlightError, "", "a call must fit the steps in flight")


def env(part: Part, standard: type, transport: str) -> Any:
    worker = partial(part(_WORKERS[transport]), sub_env=part(SubEnv))
    return partial(part(standard), worker=worker)


def variants(part: Part) -> Iterator[Variant]:
    typical, remote = {Trait.TYPICAL}, {Trait.PROCESSES}
    for name, traits, size in [
        ("local", typical, 3),
        ("pipe", remote, 2),
        ("shared", remote | typical, 2),
    ]:
        yield Variant(
            name, Role.VECTOR_ENV, env(part, VectorEnv, name), _VECTOR_TRAITS | traits, size
        )
    for name, traits in [("local", typical), ("pipe", remote | {Trait.INDEPENDENT, Trait.TIMEOUT})]:
        yield Variant(
            f"async-{name}", Role.ASYNC_ENV, env(part, AsyncEnv, name), traits, 4, [_IN_FLIGHT]
        )
