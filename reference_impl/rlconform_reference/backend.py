"""The reference as a backend: its variants, and what each declares."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from pytest_rlconform.core.backend import Backend, Refusal, Role, Trait, Variant

from .adapters import BufferRole, CollectorRole, ContainerRole
from .async_env import AsyncEnv, InFlightError
from .background import BackgroundCollector
from .buffer import RingBuffer
from .collector import AsyncCollector, Collector
from .lazy_stack import LazyStack
from .sub_env import SubEnv
from .vector_env import VectorEnv
from .workers import PipeWorker, SharedMemoryWorker, Worker

_WORKERS = {"local": Worker, "pipe": PipeWorker, "shared": SharedMemoryWorker}
_ENV_TRAITS = {Trait.TEAMS, Trait.STEP_INPUT}
_VECTOR_TRAITS = _ENV_TRAITS | {Trait.PARTIAL_STEP, Trait.ROLLOUT, Trait.IN_PLACE}
_COLLECTOR_TRAITS = _ENV_TRAITS | {
    Trait.BACKGROUND,
    Trait.OWNS_BUFFER,
    Trait.RANDOM_ACTIONS,
    Trait.RECURRENT,
    Trait.RESCALES,
    Trait.RESET,
    Trait.STATISTICS,
    Trait.STEP_WRITES,
    Trait.TRAJECTORY_IDS,
    Trait.YIELDS,
}
_BUFFER_TRAITS = {Trait.TYPICAL, Trait.TEAMS, Trait.CHECKPOINT, Trait.SHARED}
_STACK_TRAITS = {Trait.TYPICAL, Trait.SPARSE, Trait.RAGGED, Trait.DEEP_UPDATE}

_IN_FLIGHT = Refusal(InFlightError, "", "a call must fit the steps in flight")
_RANK = Refusal(ValueError, "rank|lanes", "a buffer has rank 1, or one lane for each sub-env")
_BAD_WRITE = Refusal((IndexError, ValueError), "", "a write must fit its place")


def _variants(parts: Mapping[type, type]) -> Iterator[Variant]:
    def part(standard: type) -> Any:
        return parts.get(standard, standard)

    def env(standard: type, transport: str) -> Any:
        worker = partial(part(_WORKERS[transport]), sub_env=part(SubEnv))
        return partial(part(standard), worker=worker)

    def collector(standard: type, over: Any) -> Any:
        return partial(CollectorRole, over, *map(part, (standard, BackgroundCollector, RingBuffer)))

    typical, remote = {Trait.TYPICAL}, {Trait.PROCESSES}
    for name, traits, size in [
        ("local", typical, 3),
        ("pipe", remote, 2),
        ("shared", remote | typical, 2),
    ]:
        yield Variant(name, Role.VECTOR_ENV, env(VectorEnv, name), _VECTOR_TRAITS | traits, size)
    for name, traits in [("local", typical), ("pipe", remote | {Trait.INDEPENDENT, Trait.TIMEOUT})]:
        yield Variant(f"async-{name}", Role.ASYNC_ENV, env(AsyncEnv, name), traits, 4, [_IN_FLIGHT])
    for name, build, traits in [
        ("collector-local", collector(Collector, env(VectorEnv, "local")), {Trait.TYPICAL}),
        (
            "collector-shared",
            collector(Collector, env(VectorEnv, "shared")),
            remote,
        ),
        (
            "async-collector-pipe",
            collector(AsyncCollector, env(AsyncEnv, "pipe")),
            {Trait.PROCESSES, Trait.INDEPENDENT, Trait.RUNS_AHEAD},
        ),
    ]:
        size = 2 if Trait.PROCESSES in traits else 3
        yield Variant(name, Role.COLLECTOR, build, _COLLECTOR_TRAITS | traits, size, [_RANK])
    for name, lanes in [("ring-rank1", None), ("ring-rank2", 3)]:
        build = partial(BufferRole, part(RingBuffer), lanes)
        yield Variant(name, Role.BUFFER, build, _BUFFER_TRAITS, lanes or 1, [_BAD_WRITE])
    yield Variant(
        "lazy-stack", Role.CONTAINER, partial(ContainerRole, part(LazyStack)), _STACK_TRAITS
    )


def assemble(name: str, parts: Mapping[type, type]) -> Backend:
    """The reference, with some of its classes replaced by subclasses."""
    return Backend(name, list(_variants(parts)), {"numpy": np.__version__}, exempt={"COLL-9"})


BACKEND = assemble("reference", {})
