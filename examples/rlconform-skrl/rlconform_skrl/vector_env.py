"""`wrap_env`, over one Gymnasium env or a vector env, in the vector env role."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from gymnasium.vector import SyncVectorEnv
from skrl.envs.wrappers.torch import wrap_env
from skrl.utils.spaces.torch import unflatten_tensorized_space, untensorize_space

from pytest_rlconform import Array, Probe, Refusal, Role, Rows, Trait, Unsupported, Variant, flatten
from pytest_rlconform.roles import GymProbe


class Wrapped:
    def __init__(self, probes: Sequence[Probe], *, vector: bool) -> None:
        for leaf in probes[0].form.leaves.values():
            if leaf.kind in ("box", "discrete") and not np.can_cast(leaf.dtype, np.float32):
                raise Unsupported(f"skrl narrows {leaf.dtype} observations to 32 bits by design")
        makers = [partial(GymProbe, probe) for probe in probes]
        self.env = wrap_env(SyncVectorEnv(makers) if vector else makers[0](), verbose=False)
        self.autoreset, self.started = "next-step" if vector else "caller", False

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        if self.started and self.autoreset != "caller":
            raise Unsupported("skrl resets a vector env once only, by design")
        self.started = True
        return self._rows(self.env.reset()[0], "observation")

    def step(self, action: Array, envs: None = None, state: None = None) -> Rows:
        observation, *signals, _ = self.env.step(torch.as_tensor(action).reshape(len(action), -1))
        named = zip(("reward", "terminated", "truncated"), signals, strict=True)
        return self._rows(observation, "next_observation") | {k: v.numpy()[:, 0] for k, v in named}

    def close(self) -> None:
        self.env.close()

    def _rows(self, flat: Any, key: str) -> Rows:
        """By skrl's own way back from its flat tensors."""
        space = self.env.observation_space
        tensors = unflatten_tensorized_space(space, flat)
        arrays = untensorize_space(space, tensors, squeeze_batch_dimension=False)
        return Rows(flatten(arrays, key), [self.env.num_envs])


_NO_SUCH_SPACE = Refusal(ValueError, "Unsupported space", "skrl has no binary or text spaces")
_LIMITS = dict.fromkeys(["STEP-?/*multi-binary", "STEP-1/text", "STEP-1/rank-2"], _NO_SUCH_SPACE)
VARIANTS = [
    Variant(
        name,
        Role.VECTOR_ENV,
        partial(Wrapped, vector=size > 1),
        {Trait.TYPICAL},
        size,
        limits=_LIMITS,
    )
    for name, size in [("single", 1), ("vector", 3)]
]
