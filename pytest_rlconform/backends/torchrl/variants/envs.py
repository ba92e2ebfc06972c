"""The variants of the env roles, and what each declares."""

from collections.abc import Iterator, Set
from dataclasses import replace
from enum import Enum
from functools import partial
from itertools import product
from typing import Any, Literal

from ....core.backend import Refusal, Role, Variant
from ....core.roles.envs import EnvTrait
from ....core.traits import Trait
from .. import envs
from ..async_env import AsyncEnvAdapter
from ..vector_env import VectorEnvAdapter
from .common import NATIVE, REMOTE, SAME_KEYS, TYPICAL

BUSY_POOL = Refusal(
    RuntimeError, "still processing a step|Cannot await", "the pool checks the order of its calls"
)
FIXED_SHAPES_ONLY = Refusal(
    (RuntimeError, ValueError), "Failed to stack tensors", "exchange='shm' needs fixed shapes"
)
NO_MIXED_TUPLES = Refusal(
    RuntimeError, "Stacking specs cannot occur", "GymWrapper takes tuples of one kind of space only"
)
CLOSED = Refusal(RuntimeError, "trying to close a closed environment", "a second close raises")
_BATCH = {EnvTrait.PARTIAL_RESET, EnvTrait.CLOSES, EnvTrait.WRAPS}
_MASKS = {EnvTrait.MASKED_RESET, EnvTrait.ZEROS_UNTOUCHED}
_SEEDS = {EnvTrait.SEEDS}
_POOLS: dict[str, tuple[envs.Host, Set[Enum]]] = {
    "thread": (envs.thread_pool, TYPICAL),
    "process": (envs.process_pool, REMOTE | {EnvTrait.MISHAPS}),
    "shm": (partial(envs.process_pool, exchange="shm"), REMOTE),
}


def _vector_env(
    name: str,
    host: envs.Host,
    traits: Set[Enum],
    size: int,
    autoreset: Literal["caller", "same-step"] = "caller",
) -> Variant:
    build = partial(VectorEnvAdapter, host, autoreset)
    return Variant(
        name,
        Role.VECTOR_ENV,
        build,
        traits | {Trait.ROLLOUT, EnvTrait.WATCHED},
        size,
        [CLOSED],
        SAME_KEYS,
    )


def _vector_envs() -> Iterator[Variant]:
    yield _vector_env("bare", envs.bare, NATIVE | TYPICAL | _SEEDS, 1)
    batched = NATIVE | {Trait.PARTIAL_STEP}
    for host, use_buffers in product((envs.serial, envs.parallel), (True, False)):
        kind = "serial" if host is envs.serial else "parallel"
        name = f"{kind}-{'buffers' if use_buffers else 'nobuffers'}"
        traits, size = (batched | REMOTE, 2) if host is envs.parallel else (batched, 3)
        typical = TYPICAL if use_buffers or host is envs.serial else set()
        plain = traits | typical | _BATCH | _MASKS | _SEEDS | {EnvTrait.CALLER_RESETS}
        if host is envs.parallel:
            plain |= {EnvTrait.MISHAPS}
        yield _vector_env(name, partial(host, use_buffers=use_buffers), plain, size)
        transformed = partial(envs.transformed, host, use_buffers=use_buffers)
        yield _vector_env(f"{name}-transformed", transformed, traits, size)
    for name, (pool, own) in _POOLS.items():
        # The docs list the classes that heed a `_step` mask, and the pool is not among them.
        variant = _vector_env(f"pool-{name}", pool, NATIVE | own | _BATCH, 2, "same-step")
        yield replace(variant, refusals=[FIXED_SHAPES_ONLY] if name == "shm" else [])
    for variant in (
        _vector_env(
            "gym",
            partial(envs.bare, leaf=envs.gym_leaf),
            TYPICAL | _SEEDS | {EnvTrait.NO_SCALARS},
            1,
        ),
        _vector_env("gym-vector", envs.gym_vector, TYPICAL | _SEEDS, 3, "same-step"),
    ):
        yield replace(variant, limits={"STEP-1/tuple": NO_MIXED_TUPLES})


def _further_options() -> Iterator[Variant]:
    """`step_and_maybe_reset` has a path of its own in a `ParallelEnv` with buffers."""
    traits = NATIVE | REMOTE | {Trait.PARTIAL_STEP} | _BATCH | _SEEDS
    yield _vector_env("parallel-same-step", envs.parallel, traits, 2, "same-step")
    traits |= _MASKS | {Trait.THOROUGH}
    rarer: dict[str, dict[str, Any]] = {
        "unconsolidated": {"use_buffers": False, "consolidate": False},
        "memmap": {"shared_memory": False, "memmap": True},
        "own-buffers": {"share_individual_td": True},
        "worker-metadata": {"metadata_from_workers": True},
    }
    for name, options in rarer.items():
        fresh = {EnvTrait.HASH_SEEDS} if name == "unconsolidated" else set()
        yield _vector_env(f"parallel-{name}", partial(envs.parallel, **options), traits | fresh, 2)


def _async_envs() -> Iterator[Variant]:
    for name, (pool, traits) in _POOLS.items():
        build = partial(AsyncEnvAdapter, pool)
        traits = traits | {Trait.INDEPENDENT, Trait.TIMEOUT}
        yield Variant(f"async-pool-{name}", Role.ASYNC_ENV, build, traits, 4, [BUSY_POOL])


def variants() -> Iterator[Variant]:
    yield from _vector_envs()
    yield from _further_options()
    yield from _async_envs()
