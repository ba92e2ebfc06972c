"""The functions that compute returns from a buffer, and the HER buffers, in the estimator role."""

import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from tianshou.data import Batch

from ...core.roles.estimator import EstimatorPlan, Handed
from ...core.rows import Array, Rows
from .convert import from_rows, to_rows

_STORED = ("observation", "action", "reward", "next_observation", "terminated", "truncated")


class _OnBuffer:
    def __init__(self, make: Callable[[EstimatorPlan], Any], plan: EstimatorPlan) -> None:
        np.random.seed(0)
        self.buffer, self.plan, self.handed = make(plan), plan, Handed()

    def extend(self, steps: Rows) -> None:
        for time in range(steps.shape[1]):
            step = steps.at(np.s_[:, time])
            batch = from_rows(step.select(*_STORED))
            batch.policy = Batch(value=step["value"], next_value=step["next_value"])
            self.buffer.add(batch, buffer_ids=np.arange(step.size))

    def everything(self) -> tuple[Any, Array]:
        batch, indices = self.buffer.sample(0)
        return batch, self.handed("indices", indices)

    def clear(self) -> None:
        self.buffer.reset()

    def reload(self, *, cut: bool) -> None:
        self.buffer = pickle.loads(pickle.dumps(self.buffer))


class NStepEstimator(_OnBuffer):
    def __init__(self, compute: Callable[..., Any], *arguments: Any) -> None:
        super().__init__(*arguments)
        self.compute = compute

    def targets(self) -> Rows:
        """Values of 0 and 1 part a return into its rewards and its discount."""
        asked = []

        def values(buffer: Any, indices: Array) -> Any:
            asked.append(to_rows(buffer[indices]).select("next_observation"))
            return torch.tensor([[0.0, 1.0]] * len(indices), dtype=torch.float64)

        batch, indices = self.everything()
        batch = self.compute(
            batch, self.buffer, indices, values, self.plan.gamma, self.plan.horizon
        )
        reward, discount = batch.returns[:, 0].numpy(), batch.returns.diff().numpy()[:, 0]
        computed = {"reward": reward, "discount": discount, "terminated": discount == 0}
        return to_rows(batch).select("observation", "action") | asked[0] | computed


class EpisodicEstimator(_OnBuffer):
    """`given` names the values that the call gets, of `value` and `next_value`."""

    def __init__(
        self, compute: Callable[..., Any], given: tuple[str, ...], *arguments: Any
    ) -> None:
        super().__init__(*arguments)
        self.compute, self.given = compute, given

    def targets(self) -> Rows:
        batch, indices = self.everything()
        # In float64, as the rewards are, so that one compiled kernel serves every call.
        values = {key: self.handed(key, batch.policy[key].astype(float)) for key in self.given}
        target, advantage = self.compute(
            batch,
            self.buffer,
            indices,
            values.get("next_value"),
            values.get("value"),
            self.plan.gamma,
            self.plan.trace if values else 1.0,
        )
        computed = {"target": target} | ({"advantage": advantage} if "value" in values else {})
        return to_rows(batch).select("observation", "action") | computed


class HindsightEstimator(_OnBuffer):
    def targets(self) -> Rows:
        """An episode gets one goal in each sample, so small samples show the most."""
        return Rows.concatenate([to_rows(self.buffer.sample(n)[0]) for n in (0, 2, 3, 4, 5, 8, 0)])
