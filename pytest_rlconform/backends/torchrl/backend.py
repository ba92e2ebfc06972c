"""TorchRL's variants, and what each declares."""

import importlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Literal

import torch

from ...core.backend import Backend, Role, Trait, Variant
from . import buffer, collector, envs, limits
from .async_env import AsyncEnvAdapter
from .container import ContainerAdapter
from .releases import VERSIONS
from .vector_env import VectorEnvAdapter

_NATIVE = {Trait.STEP_INPUT, Trait.TEAMS}
_TYPICAL, _REMOTE = {Trait.TYPICAL}, {Trait.PROCESSES}
_SAME_KEYS = {"NEST-7/*-keys*": limits.NO_EXCLUSIVE_KEYS}
_POOLS = {
    "thread": (partial(envs.pool, backend="threading"), _TYPICAL),
    "process": (partial(envs.pool, backend="multiprocessing"), _REMOTE),
    "shm": (partial(envs.pool, backend="multiprocessing", exchange="shm"), _REMOTE),
}


def _vector_env(
    name: str,
    host: envs.Host,
    traits: set[Trait],
    size: int,
    autoreset: Literal["caller", "same-step"] = "caller",
) -> Variant:
    build = partial(VectorEnvAdapter, host, autoreset)
    return Variant(name, Role.VECTOR_ENV, build, traits | {Trait.ROLLOUT}, size, limits=_SAME_KEYS)


def _vector_envs() -> Iterator[Variant]:
    yield _vector_env("bare", envs.bare, _NATIVE | _TYPICAL, 1)
    batched = _NATIVE | {Trait.PARTIAL_STEP}
    for host, use_buffers in product((envs.serial, envs.parallel), (True, False)):
        name = f"{host.__name__}-{'buffers' if use_buffers else 'nobuffers'}"
        traits, size = (batched | _REMOTE, 2) if host is envs.parallel else (batched, 3)
        typical = _TYPICAL if use_buffers or host is envs.serial else set()
        yield _vector_env(name, partial(host, use_buffers=use_buffers), traits | typical, size)
        transformed = partial(envs.transformed, host, use_buffers=use_buffers)
        yield _vector_env(f"{name}-transformed", transformed, traits, size)
    for name, (pool, traits) in _POOLS.items():
        # The docs list the classes that heed a `_step` mask, and the pool is not among them.
        variant = _vector_env(f"pool-{name}", pool, _NATIVE | traits, 2, "same-step")
        yield replace(variant, refusals=[limits.FIXED_SHAPES_ONLY] if name == "shm" else [])
    for variant in (
        _vector_env("gym", partial(envs.bare, leaf=envs.gym_leaf), _TYPICAL, 1),
        _vector_env("gym-vector", envs.gym_vector, _TYPICAL, 3, "same-step"),
    ):
        yield replace(variant, limits={"STEP-1/tuple": limits.NO_MIXED_TUPLES})


def _async_envs() -> Iterator[Variant]:
    for name, (pool, traits) in _POOLS.items():
        build = partial(AsyncEnvAdapter, pool)
        traits = traits | {Trait.INDEPENDENT, Trait.TIMEOUT}
        yield Variant(f"async-pool-{name}", Role.ASYNC_ENV, build, traits, 4, [limits.BUSY_POOL])


def _collector(name: str, setup: collector.Setup, traits: set[Trait], size: int) -> Variant:
    common = _NATIVE | {Trait.YIELDS, Trait.OWNS_BUFFER, Trait.BACKGROUND, Trait.RECURRENT}
    build = partial(collector.CollectorAdapter, setup)
    refusals = [limits.RANK_TOO_HIGH]
    return Variant(name, Role.COLLECTOR, build, common | traits, size, refusals, _SAME_KEYS)


def _collectors() -> Iterator[Variant]:
    classic = {
        Trait.DEVICES,
        Trait.RANDOM_ACTIONS,
        Trait.RESET,
        Trait.STEP_WRITES,
        Trait.TRAJECTORY_IDS,
    }
    hosts: dict[str, tuple[envs.Host, int, set[Trait]]] = {
        "plain": (envs.bare, 1, {Trait.RESCALES}),
        "serial": (envs.serial, 2, {Trait.STORES_BY_ENV}),
        "parallel": (
            partial(envs.transformed, envs.parallel),
            2,
            _REMOTE | {Trait.STATISTICS, Trait.STORES_BY_ENV},
        ),
    }
    ahead = _REMOTE | {Trait.RUNS_AHEAD, Trait.PREFETCHES}
    for kind, env, workers, traits in [
        ("single", "plain", 1, _TYPICAL),
        ("single", "serial", 1, _TYPICAL),
        ("async", "plain", 1, ahead),
        ("async", "parallel", 1, ahead),
        ("multisync", "plain", 2, _REMOTE | _TYPICAL),
        ("multisync", "parallel", 2, _REMOTE),
        ("multiasync", "plain", 2, ahead | {Trait.INDEPENDENT}),
        ("multiasync", "serial", 2, ahead),
    ]:
        host, share, host_traits = hosts[env]
        setup = collector.Setup(kind, host, share)
        yield _collector(f"{kind}-{env}", setup, classic | traits | host_traits, workers * share)
    for name, backend, traits in [
        ("thread", "threading", _TYPICAL),
        ("process", "multiprocessing", _REMOTE),
    ]:
        setup = collector.Setup("asyncbatched", envs.bare, env_backend=backend)
        traits = traits | {Trait.RUNS_AHEAD, Trait.INDEPENDENT}
        yield _collector(f"asyncbatched-{name}", setup, traits, 2)


def _buffer(name: str, setup: buffer.Setup, traits: set[Trait]) -> Variant:
    refusals, declared = [limits.BAD_WRITE], {}
    if setup.storage == "ListStorage":
        refusals.append(limits.NO_COLUMNS)
        declared["WRITE-3/write-key"] = limits.NO_COLUMNS
    if setup.slices:
        declared["NEST-[67]/root*"] = limits.ONE_ID_PER_ROW
    build = partial(buffer.BufferAdapter, setup)
    return Variant(
        name, Role.BUFFER, build, traits | {Trait.TEAMS}, setup.lanes, refusals, declared
    )


def _buffers() -> Iterator[Variant]:
    setup, tensor, keyed = buffer.Setup, "LazyTensorStorage", "TensorDictReplayBuffer"
    saved = {Trait.CHECKPOINT}
    shared = saved | {Trait.SHARED}
    yield _buffer("tensor-rank1", setup(tensor), shared | _TYPICAL)
    yield _buffer("tensor-rank2", setup(tensor, lanes=3), shared)
    yield _buffer("tensor-rank1-td-slices", setup(tensor, keyed, slices=True), shared)
    yield _buffer("tensor-rank2-td-slices", setup(tensor, keyed, 3, slices=True), shared)
    yield _buffer("tensor-rank1-cuda", setup(tensor, device="cuda"), saved)
    yield _buffer("preallocated-rank1", setup("TensorStorage"), shared)
    yield _buffer("memmap-rank1-td", setup("LazyMemmapStorage", keyed), shared)
    yield _buffer("memmap-rank2", setup("LazyMemmapStorage", lanes=3), shared)
    yield _buffer("list", setup("ListStorage"), set())
    yield _buffer("lazystack-td", setup("LazyStackStorage", keyed), _TYPICAL)


def _containers() -> Iterator[Variant]:
    traits = {Trait.TYPICAL, Trait.DEEP_UPDATE}
    yield Variant("dense-stack", Role.CONTAINER, partial(ContainerAdapter, lazy=False), traits)
    traits = traits | {Trait.SPARSE, Trait.RAGGED}
    yield Variant("lazy-stack", Role.CONTAINER, partial(ContainerAdapter, lazy=True), traits)


def _warm_up() -> None:
    importlib.import_module("torch._dynamo")  # some releases import it lazily, in every worker


def _survived_fork() -> bool:
    """Not if the host's conftest or tests started CUDA while they were being imported."""
    return not (torch.cuda._is_in_bad_fork() and torch.cuda.device_count())


BACKEND = Backend(
    "torchrl",
    [*_vector_envs(), *_async_envs(), *_collectors(), *_buffers(), *_containers()],
    VERSIONS,
    _warm_up,
    _survived_fork,
)
