"""The probe as a TorchRL env, and the suite's policy as a TorchRL module."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from tensordict.nn import TensorDictModuleBase
from torchrl.data import (
    Binary,
    Bounded,
    Categorical,
    Composite,
    MultiCategorical,
    NonTensor,
    Unbounded,
)
from torchrl.envs import EnvBase, check_env_specs

from ...core.actions import CHOICES, HIGH, LOW
from ...core.forms import LIMIT, PACKED_LIMIT, Form, Leaf
from ...core.policy import Policy
from ...core.probe import Probe
from ...core.rows import Leaves, flatten, nest, under
from .convert import (
    agent_shape,
    at_root,
    for_each_agent,
    native_key,
    observation_in,
    pack,
    to_numpy,
    to_rows,
)


def _leaf_spec(leaf: Leaf, choices: int = PACKED_LIMIT) -> Any:
    if leaf.kind == "discrete":
        return Categorical(choices)
    if leaf.kind == "multi-discrete":
        return MultiCategorical(torch.full(leaf.shape, min(choices, LIMIT)), leaf.shape)
    if leaf.kind == "text":
        return NonTensor(shape=(), example_data="0-0-0-0")
    if leaf.kind == "multi-binary" or leaf.dtype == "bool":
        return Binary(leaf.shape[-1], leaf.shape, dtype=getattr(torch, leaf.dtype))
    return Unbounded(torch.Size(leaf.shape), dtype=getattr(torch, leaf.dtype))


def _composite(specs: Leaves) -> Any:
    return Composite(nest({path or "observation": spec for path, spec in specs.items()}))


def _observation_spec(form: Form, others: Leaves) -> Any:
    specs = {path: _leaf_spec(leaf) for path, leaf in form.leaves.items()}
    if not form.team:
        return _composite(specs | others)
    members = [under(specs, agent) for agent in form.agents]
    if at_root(form):
        return torch.stack([_composite(member | others) for member in members])
    return Composite({str(form.positional): torch.stack([_composite(m) for m in members])} | others)


class TorchProbe(EnvBase):
    def __init__(self, probe: Probe) -> None:
        batch = agent_shape(probe.form)
        super().__init__(batch_size=torch.Size(batch))
        self.inner, self.form = probe(), probe.form
        self.observation_spec = _observation_spec(
            probe.form, {"tag": Unbounded((1,), dtype=torch.int64)}
        )
        if probe.reads == "declared":
            self.state_spec = _observation_spec(probe.form, {})
        action = probe.action
        bounded = action.kind == "box" and not action.extreme
        spec = Bounded(LOW, HIGH, action.shape) if bounded else _leaf_spec(action, CHOICES)
        self.action_spec = spec.expand(*batch, *action.shape) if batch else spec
        self.reward_spec = Unbounded((*batch, 1))
        flag = Categorical(2, (*batch, 1), dtype=torch.bool)
        flags = {name: flag.clone() for name in ("done", "terminated", "truncated")}
        self.done_spec = Composite(flags, shape=batch)

    def _reset(self, tensordict: Any = None, **options: Any) -> Any:
        observation, info = self.inner.reset()
        return self._output(observation, info, terminated=False, truncated=False)

    def _step(self, tensordict: Any) -> Any:
        action = to_numpy(tensordict.get("action"))
        state = observation_in(tensordict, self.form) if self.inner.reads_input else None
        observation, reward, terminated, truncated, info = self.inner.step(
            action[0] if at_root(self.form) else action, state
        )
        return self._output(
            observation, info, terminated, truncated, reward=np.array([reward], np.float32)
        )

    def _output(
        self, observation: Any, info: Leaves, terminated: bool, truncated: bool, **more: Any
    ) -> Any:
        flags = {"done": terminated or truncated, "terminated": terminated, "truncated": truncated}
        others = {key: [value] for key, value in (flags | info).items()}
        output = pack(self.form, flatten(observation), others | more)
        return output if self.device is None else output.to(self.device)

    def _set_seed(self, seed: int | None) -> None:
        self.inner.seed(seed)

    def close(self, **options: Any) -> None:
        self.inner.close()
        super().close(**options)


def vet(probe: Probe) -> None:
    """The docs ask that an env pass `check_env_specs`, which has its say on agents' own keys."""
    form = probe.form
    if len({frozenset(under(form.leaves, agent)) for agent in form.agents}) > 1:
        check_env_specs(TorchProbe(replace(probe, rig=None)), return_contiguous=False)


class PolicyModule(TensorDictModuleBase):
    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy, form = policy, policy.probe.form
        self.weights = torch.nn.Parameter(torch.zeros(1), requires_grad=False)
        anchor = native_key(form.positional or "stamp" if form.team else form.anchor)
        recurrent = policy.state == "counter"
        self.in_keys = [anchor, *["tag"] * policy.reads_info, *["state"] * recurrent]
        self.out_keys = ["action", *[("next", "state")] * recurrent]

    def forward(self, data: Any) -> Any:
        form, device = self.policy.probe.form, self.weights.device
        anchor = data.get(self.in_keys[0])
        if isinstance(anchor, torch.Tensor):
            anchor.flatten()[:1] * self.weights  # fails on the wrong device, as a network would
        decision = self.policy(to_rows(data.exclude("next"), form), int(self.weights))
        action = torch.as_tensor(decision["action"], device=device)
        data.set("action", for_each_agent(form, action, len(decision.shape)))
        if "state" in decision:
            data.set(("next", "state"), torch.as_tensor(decision["state"], device=device))
        return data
