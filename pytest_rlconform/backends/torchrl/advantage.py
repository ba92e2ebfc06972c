"""The value estimators, as functions and as modules, in the estimator role."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.modules import ProbabilisticActor

from ...core.roles.estimator import EstimatorPlan, Handed
from ...core.rows import Array, Rows
from ..features import accepts, optional, required
from .convert import to_numpy


@dataclass(frozen=True)
class Layout:
    """The dimensions before and after time, over which the lanes are spread."""

    before: tuple[int, ...]
    after: tuple[int, ...]
    batched_after: int = 0  # how many of those after time are in a tensordict's batch
    named: bool = False  # time is found by its name, where otherwise `time_dim` says

    @property
    def lanes(self) -> int:
        return math.prod(self.before + self.after)

    def tensor(self, column: Array) -> Any:
        spread = torch.as_tensor(column).reshape(math.prod(self.before), -1, column.shape[1])
        return spread.transpose(1, 2).reshape(*self.before, -1, *self.after)

    def column(self, tensor: Any) -> Array:
        spread = tensor.reshape(math.prod(self.before), -1, math.prod(self.after))
        return to_numpy(spread.transpose(1, 2).reshape(self.lanes, -1))


@dataclass(frozen=True)
class Setup:
    layout: Layout
    step_discounts: bool = False
    tensor_trace: bool = False  # a function gets lambda as a tensor
    critic: bool = False  # a module calls a network for its values
    options: Mapping[str, Any] = field(default_factory=dict)
    estimate_only: bool = False  # call `value_estimate`, as the losses do
    chances: tuple[float, float] = (0.5, 0.5)  # of V-trace's policy; the second action was taken
    team_signals: bool = False  # two agents share one reward and one end flag


class _Computed:
    targets_of_all: Rows

    def __init__(self, subject: Callable[[], Any], setup: Setup, plan: EstimatorPlan) -> None:
        self.subject, self.setup, self.plan, self.handed = subject(), setup, plan, Handed()
        self.numbers = {
            "gamma": plan.gamma,
            "lmbda": plan.trace,
            "rho_thresh": plan.rho_limit,
            "c_thresh": plan.c_limit,
        }

    def tensors(self, steps: Rows) -> dict[str, Any]:
        done = self.handed("done", steps["terminated"] | steps["truncated"])
        columns = steps.select("reward", "terminated", "truncated", "value", "next_value")
        columns |= steps.select("span", "log_ratio") | {"done": done}
        return {key: self.setup.layout.tensor(column) for key, column in columns.columns.items()}

    def keep(self, steps: Rows, tensors: Mapping[str, Any]) -> None:
        columns = {key: self.setup.layout.column(tensor) for key, tensor in tensors.items()}
        self.targets_of_all = Rows(columns, steps.shape)

    def targets(self) -> Rows:
        return self.targets_of_all


class FunctionAdapter(_Computed):
    def extend(self, steps: Rows) -> None:
        given, layout = self.tensors(steps), self.setup.layout
        arguments = given | self.numbers
        arguments |= {"state_value": given["value"], "next_state_value": given["next_value"]}
        arguments |= {"log_pi": given["log_ratio"] - 1, "log_mu": 0 * given["log_ratio"] - 1}
        if self.setup.step_discounts:
            arguments["gamma"] = self.plan.gamma ** given["span"].float()
        if self.setup.tensor_trace:
            arguments["lmbda"] = torch.full_like(given["reward"], self.plan.trace)
        if len(layout.after) != 1:  # counted from the front, or else from the back
            arguments["time_dim"] = -1 - len(layout.after) if layout.before else 0
        known = inspect.signature(self.subject).parameters
        result = self.subject(**{key: arguments[key] for key in known if key in arguments})
        if isinstance(result, tuple):
            self.keep(steps, dict(zip(("advantage", "target"), result, strict=True)))
        elif "state_value" in known:
            self.keep(steps, {"advantage": result, "target": result + given["value"]})
        else:
            self.keep(steps, {"target": result})


def _critic() -> Any:
    """Its input is the value itself."""
    return TensorDictModule(torch.nn.Identity(), ["observation"], ["state_value"])


def _actor(chances: tuple[float, float]) -> Any:
    def probabilities(observation: Any) -> Any:
        return torch.tensor(chances).expand(*observation.shape, 2)

    module = TensorDictModule(probabilities, ["observation"], ["probs"])
    categorical = torch.distributions.Categorical
    return ProbabilisticActor(module, ["probs"], distribution_class=categorical)


class ModuleAdapter(_Computed):
    def _module(self) -> Any:
        cls, setup, layout = self.subject, self.setup, self.setup.layout
        options = required(cls, **setup.options) | optional(cls, **self.numbers)
        if accepts(cls, "actor_network"):
            options["actor_network"] = _actor(setup.chances)
        if layout.batched_after and not layout.named:
            options |= optional(cls, time_dim=len(layout.before))
        return cls(value_network=_critic() if setup.critic else None, **options)

    def _tensordict(self, given: Mapping[str, Any], log_prob_key: str) -> Any:
        setup, time = self.setup, len(self.setup.layout.before)
        now, later = given["value"], given["next_value"]
        if setup.team_signals:
            now, later = (torch.stack([-value, value], -2) for value in (now, later))
        key = "state_value" if not setup.critic else "observation"
        signals = {name: given[name] for name in ("reward", "done", "terminated", "truncated")}
        entries = {
            "observation": now,
            key: now,
            "action": torch.ones_like(given["span"]),
            log_prob_key: np.log(setup.chances[1]) - given["log_ratio"],
            "next": {key: later, **signals},
        }
        if setup.step_discounts:
            entries["steps_to_next_obs"] = given["span"]
        data = TensorDict(entries, given["reward"].shape[: time + 1 + setup.layout.batched_after])
        if setup.layout.named:
            data.names = ["time" if at == time else None for at in range(data.ndim)]
        return data

    def extend(self, steps: Rows) -> None:
        module, given = self._module(), self.tensors(steps)
        data = self._tensordict(given, module.tensor_keys.sample_log_prob)
        if self.setup.estimate_only:
            results = {"target": module.value_estimate(data)}
        else:
            module(data)
            results = {"advantage": data["advantage"], "target": data["value_target"]}
        if self.setup.team_signals:
            results = {key: result[..., 1, :] for key, result in results.items()}
        if (valid := data.get("shifted_valid", None)) is not None:
            padding = (None,) * (given["done"].ndim - valid.ndim)
            results["valid"] = valid[(..., *padding)].expand_as(given["done"])
        self.keep(steps, results)
