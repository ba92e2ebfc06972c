"""The ways in which TorchRL hosts probes. Each builder returns a native env."""

import multiprocessing
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import gymnasium
import torchrl.envs
from torchrl.envs import GymWrapper, ParallelEnv, RewardSum, SerialEnv, StepCounter, TransformedEnv

from ...core.probe import Probe
from ..gym_probe import GymProbe
from .probe import TorchProbe
from .releases import offered, optional, require_gym_wrapper, required

Host = Callable[[Sequence[Probe]], Any]
Leaf = Callable[[Probe], Any]


def bare(probes: Sequence[Probe], leaf: Leaf = TorchProbe) -> Any:
    (probe,) = probes
    return leaf(probe)


def serial(probes: Sequence[Probe], leaf: Leaf = TorchProbe, **options: Any) -> Any:
    return SerialEnv(len(probes), [partial(leaf, probe) for probe in probes], **options)


def parallel(probes: Sequence[Probe], leaf: Leaf = TorchProbe, **options: Any) -> Any:
    method = multiprocessing.get_start_method()
    makers = [partial(leaf, probe) for probe in probes]
    return ParallelEnv(len(probes), makers, mp_start_method=method, **options)


def _summing(probe: Probe) -> Any:
    return TransformedEnv(TorchProbe(probe), RewardSum())


def transformed(host: Callable[..., Any], probes: Sequence[Probe], **options: Any) -> Any:
    """With one transform on each sub-env and one on the batch."""
    return TransformedEnv(host(probes, _summing, **options), StepCounter())


def pool(probes: Sequence[Probe], backend: str, exchange: str = "queue") -> Any:
    pool_class = offered(torchrl.envs, "AsyncEnvPool")
    options = (optional if exchange == "queue" else required)(pool_class, exchange=exchange)
    stack = "lazy" if probes[0].form.team else "dense"  # as its docs prescribe for uneven outputs
    return pool_class(
        [partial(TorchProbe, p) for p in probes], backend=backend, stack=stack, **options
    )


def gym_leaf(probe: Probe) -> Any:
    require_gym_wrapper()
    return GymWrapper(GymProbe(probe), categorical_action_encoding=True)


def gym_vector(probes: Sequence[Probe]) -> Any:
    require_gym_wrapper()
    vector = gymnasium.vector
    # Before gymnasium 1.1 there is no choice of mode.
    mode = {"autoreset_mode": "SameStep"} if hasattr(vector, "AutoresetMode") else {}
    env = vector.SyncVectorEnv([partial(GymProbe, probe) for probe in probes], **mode)  # type: ignore[arg-type]
    return GymWrapper(env, categorical_action_encoding=True)
