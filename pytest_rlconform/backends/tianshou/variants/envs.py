"""The variants of the env roles, and what each declares."""

from collections.abc import Iterator
from functools import partial

from tianshou.env import DummyVectorEnv, ShmemVectorEnv, SubprocVectorEnv

from ....core.backend import Refusal, Role, Variant
from ....core.roles.envs import EnvTrait
from ....core.traits import Trait
from ..vector_env import AsyncEnvAdapter, VectorEnvAdapter

ENVS = {"dummy": DummyVectorEnv, "subproc": SubprocVectorEnv, "shmem": ShmemVectorEnv}
_NO_TUPLES = Refusal(
    TypeError, "Tuple observation space is not supported", "Tianshou refuses tuple observations"
)
_NO_TEXT = Refusal(KeyError, "numpy.str_", "Tianshou's shared memory holds numbers only")
_STEPPING = Refusal(
    AssertionError, "which is stepping now", "a sub-env takes no call while it steps"
)
_CLOSED = Refusal(AssertionError, "cannot be called after close", "a second close raises")
_COMMON = {
    *(Trait.TYPICAL, Trait.PARTIAL_STEP, EnvTrait.CALLER_RESETS, EnvTrait.PARTIAL_RESET),
    *(EnvTrait.SEEDS, EnvTrait.CONSECUTIVE_SEEDS, EnvTrait.SEEDS_ACTIONS, EnvTrait.OPTIONS),
    *(EnvTrait.INFOS, EnvTrait.ATTRIBUTES, EnvTrait.WATCHED, EnvTrait.CLOSES, EnvTrait.WRAPS),
    EnvTrait.UNEVEN,
}


def variants() -> Iterator[Variant]:
    for name, env_class in ENVS.items():
        remote = set() if name == "dummy" else {Trait.PROCESSES}
        independent = remote and {Trait.INDEPENDENT}
        mishaps = {EnvTrait.MISHAPS} if name == "subproc" else set()
        yield Variant(
            name,
            Role.VECTOR_ENV,
            partial(VectorEnvAdapter, env_class),
            remote | _COMMON | mishaps,
            size=3,
            refusals=[_CLOSED],
            limits={"STEP-1/tuple": _NO_TUPLES}
            | ({"STEP-1/text*": _NO_TEXT} if name == "shmem" else {}),
        )
        traits = remote | independent | mishaps | {Trait.TYPICAL, Trait.SEND_WAITS}
        yield Variant(
            f"async-{name}",
            Role.ASYNC_ENV,
            partial(AsyncEnvAdapter, env_class),
            traits,
            4,
            [_STEPPING],
        )
