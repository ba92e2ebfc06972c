"""The variants of the env roles, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import Any

from tianshou.env import DummyVectorEnv, ShmemVectorEnv, SubprocVectorEnv

from ....core.backend import Refusal, Role, Variant
from ....core.roles.envs import EnvTrait
from ....core.traits import Trait
from ..vector_env import AsyncEnvAdapter, VectorEnvAdapter

ENVS = {"dummy": DummyVectorEnv, "subproc": SubprocVectorEnv, "shmem": ShmemVectorEnv}
_NO_TUPLES = Refusal(
    TypeError, "Tuple observation space is not supported", "Tianshou refuses tuple observations"
)
_STEPPING = Refusal(
    AssertionError, "which is stepping now", "a sub-env takes no call while it steps"
)
_CLOSED = Refusal(AssertionError, "cannot be called after close", "a second close raises")
_COMMON = {
    *(Trait.TYPICAL, Trait.PARTIAL_STEP, EnvTrait.CALLER_RESETS, EnvTrait.PARTIAL_RESET),
    *(EnvTrait.SEEDS, EnvTrait.WATCHED, EnvTrait.CLOSES, EnvTrait.UNEVEN),
}
# None of these passes through shared memory, so there they are left to a thorough run.
_CONTROLS = {
    *(EnvTrait.CONSECUTIVE_SEEDS, EnvTrait.SEEDS_ACTIONS, EnvTrait.OPTIONS, EnvTrait.INFOS),
    *(EnvTrait.ATTRIBUTES, EnvTrait.WRAPS),
}


def _vector_env(name: str, env_class: Any, *traits: Enum) -> Variant:
    return Variant(
        name,
        Role.VECTOR_ENV,
        partial(VectorEnvAdapter, env_class),
        {*_COMMON, *traits},
        2 if Trait.PROCESSES in traits else 3,
        [_CLOSED],
        {"STEP-1/tuple": _NO_TUPLES},
    )


def variants() -> Iterator[Variant]:
    yield _vector_env("dummy", DummyVectorEnv, *_CONTROLS)
    yield _vector_env("subproc", SubprocVectorEnv, *_CONTROLS, Trait.PROCESSES, EnvTrait.MISHAPS)
    yield _vector_env("shmem", ShmemVectorEnv, Trait.PROCESSES)
    costly = (Trait.THOROUGH, Trait.PROCESSES, EnvTrait.MISHAPS, EnvTrait.HASH_SEEDS)
    yield _vector_env("shmem-in-full", ShmemVectorEnv, *_CONTROLS, *costly)
    for name, env_class in ENVS.items():
        remote = () if name == "dummy" else (Trait.PROCESSES, Trait.INDEPENDENT)
        mishaps = (EnvTrait.MISHAPS,) if name == "subproc" else ()
        yield Variant(
            f"async-{name}",
            Role.ASYNC_ENV,
            partial(AsyncEnvAdapter, env_class),
            {Trait.TYPICAL, Trait.SEND_WAITS, *remote, *mishaps},
            4,
            [_STEPPING],
        )
