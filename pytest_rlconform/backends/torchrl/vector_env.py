"""Any TorchRL env in the vector env role."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Literal

import numpy as np
import torch
from tensordict import TensorDict
from torchrl.envs import StepCounter, TransformedEnv

from ...core.outcomes import Unsupported
from ...core.policy import Policy
from ...core.probe import Probe
from ...core.rows import Array, Leaves, Rows, prefixed, under
from ..watched import Watched
from .convert import at_root, for_each_agent, observation_in, pack, to_rows
from .envs import Host
from .probe import PolicyModule, vet

OUTPUTS = ("next_observation", "next_info", "reward", "terminated", "truncated")


class VectorEnvAdapter(Watched):
    """The caller resets, after `step`; or `step_and_maybe_reset` does, in the same step."""

    def __init__(
        self, host: Host, autoreset: Literal["caller", "same-step"], probes: Sequence[Probe]
    ) -> None:
        vet(probes[0])
        self.env, self.autoreset = host(probes), autoreset
        self.form, self.size = probes[0].form, len(probes)
        # An env on its own has no dimension for sub-envs.
        self.batch = tuple(self.env.batch_size)[: -1 if at_root(self.form) else None]
        self.carried: Any = None
        self.was_closed = False

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        if envs is None:
            self.carried = self.env.reset()
        else:
            self._reset_some(self.carried, envs)
        return self._rows(self.carried, envs).select("observation")

    def masked_reset(self, envs: Sequence[int], *, mask_only: bool) -> list[Leaves]:
        self._reset_some(TensorDict({}, self.batch) if mask_only else self.carried, envs)
        rows = self.carried.unbind(0)
        return [prefixed(observation_in(row, self.form), "observation") for row in rows]

    def seeded_reset(self, seed: int | list[int]) -> Rows:
        if isinstance(seed, list):
            raise Unsupported("TorchRL takes one seed")
        self.env.set_seed(seed)
        return self.reset()

    def step(
        self, action: Array, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        data = self.carried.copy()  # of the keys, not of the tensors
        if state:
            given = state.reshape(*self.batch)
            data.update(pack(self.form, under(given.columns, "observation"), {}, self.batch))
        if envs is not None:
            data.set("_step", self._mask(envs))
            action = action[[envs.index(env) if env in envs else 0 for env in range(self.size)]]
        if self.batch and len(action) != self.size:  # the wrong size is for the env to find
            data = data[torch.arange(len(action)) % self.size]
        batched = torch.as_tensor(action if self.batch else action[0, ...])
        data.set("action", for_each_agent(self.form, batched, len(self.batch)))
        if self.autoreset == "caller":
            data = self.env.step(data)
            self.carried = self.env.step_mdp(data).exclude("_step")
            return self._rows(data, envs).select(*OUTPUTS)
        data, carried = self.env.step_and_maybe_reset(data)
        self.carried = carried.exclude("_step")
        return self._rows(data, envs).select(*OUTPUTS) | self._rows(carried, envs).select(
            "observation"
        )

    def rollout(self, policy: Policy, steps: int, *, stop_at_end: bool) -> Rows:
        data = self.env.rollout(
            steps,
            PolicyModule(policy),
            break_when_any_done=stop_at_end,
            return_contiguous=not self.form.team,
        )
        rows = to_rows(data, self.form, agent_dimension=-2)
        return rows if self.batch else rows.reshape(1, *rows.shape)

    def wrapped(self) -> "VectorEnvAdapter":
        outer = copy(self)
        outer.env = TransformedEnv(self.env, StepCounter())
        return outer

    def close(self) -> None:
        # An env that has not started calls itself closed, and so does a pool at any time.
        if self.was_closed or not self.env.is_closed or hasattr(type(self.env), "shutdown"):
            self.env.close()
        self.was_closed = True

    def _reset_some(self, data: Any, envs: Sequence[int]) -> None:
        self.carried = self.env.reset(
            data.set("_reset", self.given(self._mask(envs)).unsqueeze(-1))
        )

    def _mask(self, envs: Sequence[int]) -> Any:
        mask = torch.as_tensor(np.isin(np.arange(self.size), envs).reshape(self.batch))
        return for_each_agent(self.form, mask, len(self.batch))

    def _rows(self, data: Any, envs: Sequence[int] | None) -> Rows:
        if self.is_watched:  # rows would not do: they dangle once a tensor moves to shared memory
            leaves = data.to_dict()
            self.returned(leaves, leaves.get("next", {}).get("reward"))
        if self.batch == (1,):  # where `GymWrapper`'s info would pass for one with a last dimension
            data = data.exclude("tag", ("next", "tag"))
        rows = to_rows(data, self.form)
        rows = rows if self.batch else rows.reshape(1, *rows.shape)
        return rows if envs is None else rows.at(list(envs))
