"""TorchRL's variants, and what each declares."""

import importlib
from collections.abc import Iterator
from functools import partial
from itertools import product

from ...core.backend import Backend, Refusal, Role, Trait, Variant
from ...core.forms import DICT
from ...core.policy import Policy
from ...core.probe import Probe
from ...core.roles import CollectorPlan
from . import buffer, collector, envs
from .async_env import AsyncEnvAdapter
from .container import ContainerAdapter
from .releases import VERSIONS
from .vector_env import VectorEnvAdapter

_NATIVE = {Trait.STEP_INPUT, Trait.TEAMS}
_POOLS = {
    "thread": (partial(envs.pool, backend="threading"), {Trait.TYPICAL}),
    "process": (partial(envs.pool, backend="multiprocessing"), {Trait.PROCESSES}),
    "shm": (partial(envs.pool, backend="multiprocessing", exchange="shm"), {Trait.PROCESSES}),
}
_BUSY = Refusal(RuntimeError, "still processing a step|Cannot await", "the pool checks its calls")
_BAD_WRITE = Refusal(
    (IndexError, KeyError, RuntimeError, TypeError, ValueError), "", "a write must fit its place"
)
_NO_COLUMNS = Refusal(
    AttributeError, "'list' object has no attribute", "a ListStorage holds objects, not columns"
)
_NO_MIXED_TUPLES = Refusal(
    RuntimeError, "Stacking specs cannot occur", "GymWrapper takes tuples of one kind of space only"
)


def _vector_envs() -> Iterator[Variant]:
    def variant(
        name: str, host: envs.Host, traits: set[Trait], size: int, autoreset: str = "caller"
    ) -> Variant:
        build = partial(VectorEnvAdapter, host, autoreset)  # type: ignore[arg-type]
        limits = {"STEP-1/tuple": _NO_MIXED_TUPLES} if name.startswith("gym") else {}
        return Variant(name, Role.VECTOR_ENV, build, traits | {Trait.ROLLOUT}, size, limits=limits)

    yield variant("bare", envs.bare, _NATIVE | {Trait.TYPICAL}, 1)
    for batched, use_buffers, transformed in product(
        (envs.serial, envs.parallel), *[(True, False)] * 2
    ):
        remote = batched is envs.parallel
        name = f"{batched.__name__}-{'buffers' if use_buffers else 'nobuffers'}"
        host = partial(envs.transformed, batched) if transformed else batched
        traits = _NATIVE | {Trait.PARTIAL_STEP} | ({Trait.PROCESSES} if remote else set())
        if not transformed and (use_buffers or not remote):
            traits.add(Trait.TYPICAL)
        name += "-transformed" * transformed
        yield variant(name, partial(host, use_buffers=use_buffers), traits, 2 if remote else 3)
    for name, (host, traits) in _POOLS.items():
        yield variant(f"pool-{name}", host, _NATIVE | traits | {Trait.PARTIAL_STEP}, 2, "same-step")
    yield variant("gym", partial(envs.bare, leaf=envs.gym_leaf), {Trait.TYPICAL}, 1)
    yield variant("gym-vector", envs.gym_vector, {Trait.TYPICAL}, 3, "same-step")


def _async_envs() -> Iterator[Variant]:
    for name, (host, traits) in _POOLS.items():
        traits = traits | {Trait.INDEPENDENT, Trait.TIMEOUT}
        yield Variant(
            f"async-pool-{name}", Role.ASYNC_ENV, partial(AsyncEnvAdapter, host), traits, 4, [_BUSY]
        )


def _collectors() -> Iterator[Variant]:
    every = _NATIVE | {Trait.YIELDS, Trait.OWNS_BUFFER, Trait.BACKGROUND, Trait.RECURRENT}
    classic = every | {
        Trait.DEVICES,
        Trait.RANDOM_ACTIONS,
        Trait.RESET,
        Trait.STEP_WRITES,
        Trait.TRAJECTORY_IDS,
    }
    hosts: dict[str, tuple[envs.Host, int, set[Trait]]] = {
        "plain": (envs.bare, 1, {Trait.RESCALES}),
        "serial": (envs.serial, 2, set()),
        "parallel": (
            partial(envs.transformed, envs.parallel),
            2,
            {Trait.PROCESSES, Trait.STATISTICS},
        ),
    }
    remote, ahead = {Trait.PROCESSES}, {Trait.PROCESSES, Trait.RUNS_AHEAD}
    for kind, env, workers, traits in [
        ("single", "plain", 1, {Trait.TYPICAL}),
        ("single", "serial", 1, {Trait.TYPICAL}),
        ("async", "plain", 1, ahead),
        ("async", "parallel", 1, ahead),
        ("multisync", "plain", 2, remote | {Trait.TYPICAL}),
        ("multisync", "parallel", 2, remote),
        ("multiasync", "plain", 2, ahead | {Trait.INDEPENDENT}),
        ("multiasync", "serial", 2, ahead),
    ]:
        host, share, host_traits = hosts[env]
        build = partial(collector.CollectorAdapter, collector.Setup(kind, host, share))
        yield Variant(
            f"{kind}-{env}", Role.COLLECTOR, build, classic | traits | host_traits, workers * share
        )
    for name, backend, traits in [
        ("thread", "threading", {Trait.TYPICAL}),
        ("process", "multiprocessing", remote),
    ]:
        setup = collector.Setup("asyncbatched", envs.bare, env_backend=backend)
        traits = every | traits | {Trait.RUNS_AHEAD, Trait.INDEPENDENT}
        yield Variant(
            f"asyncbatched-{name}",
            Role.COLLECTOR,
            partial(collector.CollectorAdapter, setup),
            traits,
            2,
        )


def _buffers() -> Iterator[Variant]:
    stored, keyed = {Trait.CHECKPOINT, Trait.SHARED}, "TensorDictReplayBuffer"
    for name, setup, traits in [
        ("tensor-rank1", buffer.Setup("LazyTensorStorage"), stored | {Trait.TYPICAL}),
        ("tensor-rank2", buffer.Setup("LazyTensorStorage", lanes=3), stored),
        ("tensor-rank1-td-slices", buffer.Setup("LazyTensorStorage", keyed, slices=True), stored),
        (
            "tensor-rank2-td-slices",
            buffer.Setup("LazyTensorStorage", keyed, 3, slices=True),
            stored,
        ),
        ("preallocated-rank1", buffer.Setup("TensorStorage"), stored),
        ("memmap-rank1-td", buffer.Setup("LazyMemmapStorage", keyed), stored),
        ("memmap-rank2", buffer.Setup("LazyMemmapStorage", lanes=3), stored),
        ("list", buffer.Setup("ListStorage"), set()),
        ("lazystack-td", buffer.Setup("LazyStackStorage", keyed), {Trait.TYPICAL}),
        ("tensor-rank1-cuda", buffer.Setup("LazyTensorStorage", device="cuda"), {Trait.CHECKPOINT}),
    ]:
        build = partial(buffer.BufferAdapter, setup)
        columnless = setup.storage == "ListStorage"
        refusals = [_BAD_WRITE, _NO_COLUMNS] if columnless else [_BAD_WRITE]
        limits = {"WRITE-3/write-key": _NO_COLUMNS} if columnless else {}
        yield Variant(
            name, Role.BUFFER, build, traits | {Trait.TEAMS}, setup.lanes, refusals, limits
        )


def _containers() -> Iterator[Variant]:
    traits = {Trait.TYPICAL, Trait.DEEP_UPDATE}
    yield Variant("dense-stack", Role.CONTAINER, partial(ContainerAdapter, lazy=False), traits)
    traits = traits | {Trait.SPARSE, Trait.RAGGED}
    yield Variant("lazy-stack", Role.CONTAINER, partial(ContainerAdapter, lazy=True), traits)


def _warm_up() -> None:
    importlib.import_module("torch._dynamo")  # some releases import it lazily, in every worker


BACKEND = Backend(
    "torchrl",
    [*_vector_envs(), *_async_envs(), *_collectors(), *_buffers(), *_containers()],
    VERSIONS,
    _warm_up,
)
