"""Tianshou's variants, and what each declares."""

from collections.abc import Iterator
from functools import partial

from tianshou.env import DummyVectorEnv, ShmemVectorEnv, SubprocVectorEnv

from ...core import probe
from ...core.backend import Backend, Refusal, Role, Trait, Variant
from ...core.roles import BufferPlan
from .buffer import BufferAdapter
from .collector import CollectorAdapter, Setup
from .container import ContainerAdapter
from .releases import VERSIONS
from .vector_env import AsyncEnvAdapter, VectorEnvAdapter

_ENVS = {"dummy": DummyVectorEnv, "subproc": SubprocVectorEnv, "shmem": ShmemVectorEnv}
_COLLECTING = {
    Trait.OWNS_BUFFER,
    Trait.RANDOM_ACTIONS,
    Trait.RECURRENT,
    Trait.RESCALES,
    Trait.RESET,
    Trait.RESET_ENVS,
    Trait.STATISTICS,
}
_NO_TUPLES = Refusal(
    TypeError, "Tuple observation space is not supported", "Tianshou refuses tuple observations"
)
_NO_TEXT = Refusal(KeyError, "numpy.str_", "Tianshou's shared memory holds numbers only")
_STEPPING = Refusal(
    AssertionError, "which is stepping now", "a sub-env takes no call while it steps"
)
_ONE_ENV_ONLY = Refusal(
    (TypeError, ValueError), "Cannot use .* to collect", "a plain buffer serves one env"
)
_BAD_WRITE = Refusal(
    (AssertionError, IndexError, TypeError, ValueError), "", "a write must fit its place"
)


def _variants() -> Iterator[Variant]:
    for name, env_class in _ENVS.items():
        remote = set() if name == "dummy" else {Trait.PROCESSES}
        independent = remote and {Trait.INDEPENDENT}
        yield Variant(
            name,
            Role.VECTOR_ENV,
            partial(VectorEnvAdapter, env_class),
            remote | {Trait.TYPICAL, Trait.PARTIAL_STEP},
            size=3,
            limits={"STEP-1/tuple": _NO_TUPLES}
            | ({"STEP-1/text": _NO_TEXT} if name == "shmem" else {}),
        )
        traits = remote | independent | {Trait.TYPICAL, Trait.SEND_WAITS}
        yield Variant(
            f"async-{name}",
            Role.ASYNC_ENV,
            partial(AsyncEnvAdapter, env_class),
            traits,
            4,
            [_STEPPING],
        )
        typical = {Trait.TYPICAL} if name != "subproc" else set()
        yield _collector(f"collector-{name}", Setup(env_class), remote | typical)
        traits = remote | independent | {Trait.RUNS_AHEAD} | (set() if remote else {Trait.TYPICAL})
        yield _collector(f"async-collector-{name}", Setup(env_class, asynchronous=True), traits)
    yield _collector("collector-single-env", Setup(DummyVectorEnv), {Trait.TYPICAL}, size=1)
    yield _collector("collector-tensor-state", Setup(DummyVectorEnv, state="tensor"), set())
    yield _collector("collector-batch-state", Setup(DummyVectorEnv, state="batch"), set())
    for name, lanes in [("buffer", 1), ("vector-buffer", 3)]:
        traits = {Trait.TYPICAL, Trait.CHECKPOINT}
        yield Variant(name, Role.BUFFER, partial(BufferAdapter, lanes), traits, lanes, [_BAD_WRITE])
    yield Variant(
        "batch",
        Role.CONTAINER,
        ContainerAdapter,
        {Trait.TYPICAL, Trait.SPARSE, Trait.FILLS_MISSING},
    )


def _collector(name: str, setup: Setup, traits: set[Trait], size: int = 3) -> Variant:
    return Variant(
        name,
        Role.COLLECTOR,
        partial(CollectorAdapter, setup),
        _COLLECTING | traits,
        size,
        [_ONE_ENV_ONLY],
    )


def _warm_up() -> None:
    """The vector buffer compiles its index kernels on first use."""
    adapter = BufferAdapter(2, BufferPlan())
    adapter.extend(probe.rows(4))
    adapter.sample(2)


BACKEND = Backend("tianshou", list(_variants()), VERSIONS, _warm_up)
