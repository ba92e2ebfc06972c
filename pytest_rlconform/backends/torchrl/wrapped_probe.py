"""The probe beneath a transform: with its scene's bounds, and perhaps with groups of agents."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from tensordict import TensorDict
from torchrl.data import Bounded, Categorical, Composite
from torchrl.envs import GymWrapper

from ...core.wrapping.probe import WrappedProbe
from .. import gym_wrapped
from .convert import native_key
from .envs import same_step_gym_vector
from .probe import TorchProbe

FLAGS = ("done", "terminated", "truncated")


class Group(NamedTuple):
    """Agents with end flags of their own, which follow the env's."""

    shape: tuple[int, ...] = ()
    flags: Sequence[str] = FLAGS


class SceneEnv(TorchProbe):
    full_done_spec: Any

    def __init__(self, probe: WrappedProbe, groups: Mapping[str, Group] | None = None) -> None:
        super().__init__(probe)
        spec = self.observation_spec.clone()
        for path, (low, high, _) in probe.form.space.items():
            low, high = torch.tensor(low), torch.tensor(high)
            spec[native_key(path)] = Bounded(low, high, low.shape, dtype=low.dtype)
        self.observation_spec, self.groups = spec, groups or {}
        if self.groups:
            done = self.full_done_spec.clone()
            for name, (shape, flags) in self.groups.items():
                own = {flag: Categorical(2, (*shape, 1), dtype=torch.bool) for flag in flags}
                done[name] = Composite(own, shape=shape)
            self.full_done_spec = done

    def _reset(self, tensordict: Any = None, **options: Any) -> Any:
        return self._with_groups(super()._reset(tensordict, **options))

    def _step(self, tensordict: Any) -> Any:
        return self._with_groups(super()._step(tensordict))

    def _with_groups(self, output: Any) -> Any:
        for name, (shape, flags) in self.groups.items():
            output.set(
                name, TensorDict({flag: output[flag].repeat(*shape, 1) for flag in flags}, shape)
            )
        return output


def gym_vector(probes: Sequence[WrappedProbe], leaf: Any) -> Any:
    """A host that resets sub-envs itself, so that a transform's reset is told of it afterwards."""
    makers = [partial(gym_wrapped.SceneEnv, probe) for probe in probes]
    return same_step_gym_vector(GymWrapper, makers)
