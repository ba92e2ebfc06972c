"""Buffers and post-processors that rewrite steps, in the estimator role."""

import tempfile
from collections.abc import Callable
from typing import Any

import torch

from ...core.roles.estimator import EstimatorPlan, Handed, goal_reward
from ...core.rows import Rows
from .convert import from_rows, to_numpy, to_rows


def _tensordict(steps: Rows, plan: EstimatorPlan) -> Any:
    """A single lane has no dimension of its own."""
    steps = steps.at(0) if steps.shape[0] == 1 else steps
    data = from_rows(steps, plan.probe.form)
    return data.set(("next", "done"), data["next", "terminated"] | data["next", "truncated"])


def _rows(data: Any, plan: EstimatorPlan) -> Rows:
    rows = to_rows(data, plan.probe.form)
    if (discount := data.get("gamma", None)) is not None:
        rows |= {"discount": to_numpy(discount)}
    if (target := data.get(("next", "reward_to_go"), None)) is not None:
        rows |= {"target": to_numpy(target.squeeze(-1))}
    return rows


def relabelled_reward(data: Any) -> Any:
    goals = (to_numpy(data["next", key]) for key in ("achieved_goal", "desired_goal"))
    return torch.as_tensor(goal_reward(*goals)).unsqueeze(-1)


class BufferEstimator:
    """A replay buffer that transforms what it stores or, if `sampled`, what it samples."""

    def __init__(
        self, make: Callable[[EstimatorPlan], Any], plan: EstimatorPlan, *, sampled: bool = False
    ) -> None:
        self.make, self.plan, self.sampled = make, plan, sampled
        self.buffer, self.handed = make(plan), Handed()

    def extend(self, steps: Rows) -> None:
        self.buffer.extend(_tensordict(steps, self.plan))

    def add(self, step: Rows) -> None:
        self.buffer.add(_tensordict(step, self.plan))

    def targets(self) -> Rows:
        if not len(self.buffer):
            return Rows.of([])
        torch.manual_seed(0)
        data = self.buffer.sample(self.plan.draws(1)) if self.sampled else self.buffer[:]
        return _rows(data, self.plan)

    def clear(self) -> None:
        self.buffer.empty()

    def reload(self, *, cut: bool) -> None:
        saved, self.buffer = self.buffer, self.make(self.plan)
        with tempfile.TemporaryDirectory() as folder:
            saved.dumps(folder)
            self.buffer.loads(folder)


class PostprocEstimator:
    """A module that a collector would call on each batch."""

    def __init__(self, make: Callable[[EstimatorPlan], Any], plan: EstimatorPlan) -> None:
        self.module, self.plan, self.handed = make(plan), plan, Handed()

    def extend(self, steps: Rows) -> None:
        self.result = self.module(_tensordict(steps, self.plan))

    def targets(self) -> Rows:
        return _rows(self.result, self.plan)
