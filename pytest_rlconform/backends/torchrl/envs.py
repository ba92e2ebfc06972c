"""The ways in which TorchRL hosts probes. Each builder returns a native env."""

import multiprocessing
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import gymnasium
import torchrl.envs
from torchrl.envs import GymWrapper, ParallelEnv, RewardSum, SerialEnv, StepCounter, TransformedEnv

from ...core.probe import Probe
from ..features import declared, optional, required
from ..gym_probe import GymProbe
from .probe import TorchProbe
from .releases import require_gym_wrapper

Host = Callable[[Sequence[Probe]], Any]
Leaf = Callable[[Probe], Any]


def bare(probes: Sequence[Probe], leaf: Leaf = TorchProbe) -> Any:
    (probe,) = probes
    return leaf(probe)


def _makers(probes: Sequence[Probe], leaf: Leaf, *, one_each: bool) -> dict[str, Any]:
    """A batched env takes other paths for one maker with arguments than for a list of makers."""
    if one_each:
        return {"create_env_fn": [partial(leaf, probe) for probe in probes]}
    return {"create_env_fn": partial(leaf), "create_env_kwargs": [{"probe": p} for p in probes]}


def _serial(
    cls: Any,
    probes: Sequence[Probe],
    leaf: Leaf = TorchProbe,
    *,
    one_each: bool = False,
    **options: Any,
) -> Any:
    return cls(len(probes), **_makers(probes, leaf, one_each=one_each), **options)


def _parallel(
    cls: Any,
    probes: Sequence[Probe],
    leaf: Leaf = TorchProbe,
    *,
    one_each: bool = False,
    **options: Any,
) -> Any:
    options = required(cls, mp_start_method=multiprocessing.get_start_method(), **options)
    return cls(len(probes), **_makers(probes, leaf, one_each=one_each), **options)


def _summing(probe: Probe) -> Any:
    return TransformedEnv(TorchProbe(probe), RewardSum())


def transformed(host: Callable[..., Any], probes: Sequence[Probe], use_buffers: bool = True) -> Any:
    """With one transform on each sub-env and one on the batch."""
    # Given a list of makers, releases up to 0.11 at least turn buffers on, whatever was asked.
    env = host(probes, _summing, one_each=use_buffers, use_buffers=use_buffers)
    return TransformedEnv(env, StepCounter())


def _pool(pool_class: Any, probes: Sequence[Probe], backend: str, exchange: str = "queue") -> Any:
    options = (optional if exchange == "queue" else required)(pool_class, exchange=exchange)
    stack = "lazy" if probes[0].form.team else "dense"  # as its docs prescribe for uneven outputs
    return pool_class(
        [partial(TorchProbe, p) for p in probes], backend=backend, stack=stack, **options
    )


def _gym_leaf(cls: Any, probe: Probe) -> Any:
    require_gym_wrapper()
    return cls(GymProbe(probe), categorical_action_encoding=True)


def same_step_gym_vector(cls: Any, makers: Sequence[Callable[[], Any]]) -> Any:
    require_gym_wrapper()
    vector: Any = gymnasium.vector
    # Before gymnasium 1.1 there is no choice of mode.
    mode = {"autoreset_mode": "SameStep"} if hasattr(vector, "AutoresetMode") else {}
    return cls(vector.SyncVectorEnv(makers, **mode), categorical_action_encoding=True)


def _gym_vector(cls: Any, probes: Sequence[Probe]) -> Any:
    return same_step_gym_vector(cls, [partial(GymProbe, probe) for probe in probes])


# Each names its class, so that a user's subclass can take the place.
serial, parallel = partial(_serial, SerialEnv), partial(_parallel, ParallelEnv)
# `AsyncEnvPool` is abstract, and calling it only chooses between these two.
thread_pool = partial(_pool, declared(torchrl.envs, "ThreadingAsyncEnvPool"), backend="threading")
process_pool = partial(
    _pool, declared(torchrl.envs, "ProcessorAsyncEnvPool"), backend="multiprocessing"
)
gym_leaf, gym_vector = partial(_gym_leaf, GymWrapper), partial(_gym_vector, GymWrapper)
