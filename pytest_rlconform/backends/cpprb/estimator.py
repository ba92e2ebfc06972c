"""Buffers with `Nstep`, and `HindsightReplayBuffer`, in the estimator role."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...core.forms import Leaf
from ...core.roles.estimator import EstimatorPlan, Handed, goal_reward
from ...core.rows import Rows, prefixed


def _entry(leaf: Leaf) -> dict[str, Any]:
    return {"shape": leaf.shape or 1, "dtype": np.dtype(leaf.dtype)}


def _pieces(steps: Rows) -> list[tuple[Rows, bool]]:
    """The one lane's steps, split after each episode's end, and whether a piece has one."""
    lane = steps.at(0)
    ended = lane["terminated"] | lane["truncated"]
    stops = sorted({*(np.flatnonzero(ended) + 1).tolist(), lane.size})
    return [(lane.at(slice(a, b)), ended[b - 1]) for a, b in zip([0, *stops], stops, strict=False)]


class NstepEstimator:
    """With `one_flag`, a time limit sets `done` too. Without, only `on_episode_end` tells of it."""

    def __init__(
        self, make: Callable[..., Any], plan: EstimatorPlan, *, one_flag: bool = False
    ) -> None:
        self.make, self.plan, self.one_flag = make, plan, one_flag
        now = prefixed(plan.probe.form.leaves, "observation")
        self.later = {f"next_{key}": leaf for key, leaf in now.items()}
        self.leaves: Mapping[str, Leaf] = now | self.later | {"action": plan.probe.action}
        self.handed = Handed()
        self.buffer = self._buffer()

    def _buffer(self) -> Any:
        plan, later = self.plan, list(self.later)
        entries = {key: _entry(leaf) for key, leaf in self.leaves.items()}
        n_step = {"size": plan.horizon, "gamma": plan.gamma, "rew": "reward", "next": later}
        entries |= {"reward": {}, "done": {}}
        return self.make(plan.length, entries, Nstep=self.handed("Nstep", n_step))

    def _add(self, rows: Rows, ended: bool) -> None:
        done = rows["terminated"] | rows["truncated"] & self.one_flag
        self.buffer.add(**rows.select(*self.leaves, "reward").columns, done=done)
        if ended:
            self.buffer.on_episode_end()

    def extend(self, steps: Rows) -> None:
        for piece in _pieces(steps):
            self._add(*piece)

    def add(self, step: Rows) -> None:
        row = step.at(0)
        self._add(row, bool(row["terminated"] | row["truncated"]))

    def targets(self) -> Rows:
        stored, count = self.buffer.get_all_transitions(), self.buffer.get_stored_size()
        columns = {
            key: stored[key] if leaf.shape else stored[key][:, 0]
            for key, leaf in self.leaves.items()
            if key in stored
        }
        signals = {"reward": stored["reward"][:, 0], "terminated": stored["done"][:, 0]}
        return Rows(columns | signals, (count,))

    def clear(self) -> None:
        self.buffer.clear()

    def reload(self, *, cut: bool) -> None:
        saved, self.buffer = self.buffer, self._buffer()
        with tempfile.TemporaryDirectory() as folder:
            saved.save_transitions(Path(folder, "rows.npz"))
            self.buffer.load_transitions(Path(folder, "rows.npz"))


class HindsightEstimator:
    """A state is the observation and the achieved goal side by side."""

    GOALS = 2  # for each step, beside the real one

    def __init__(self, make: Callable[..., Any], copies: int, plan: EstimatorPlan) -> None:
        state, self.plan, self.handed = {"shape": (2, 4)}, plan, Handed()
        self.buffer = make(
            plan.length * copies,
            {"obs": state, "next_obs": {**state}, "act": _entry(plan.probe.action), "done": {}},
            plan.length,
            lambda later, action, goal: goal_reward(later[:, 1], goal),
            goal_func=lambda state: state[:, 1],
            goal_shape=(4,),
            additional_goals=self.GOALS,
        )
        self.buffer.rng = np.random.default_rng(0)

    def extend(self, steps: Rows) -> None:
        for rows, ended in _pieces(steps):
            now, later = (
                np.stack([rows[f"{key}.observation"], rows[f"{key}.achieved_goal"]], axis=1)
                for key in ("observation", "next_observation")
            )
            self.buffer.add(obs=now, next_obs=later, act=rows["action"], done=rows["terminated"])
            if ended:
                self.buffer.on_episode_end(rows["observation.desired_goal"][-1])

    def targets(self) -> Rows:
        stored = self.buffer.get_all_transitions()
        columns = {
            "action": stored["act"] if self.plan.probe.action.shape else stored["act"][:, 0],
            "reward": stored["rew"][:, 0],
            "terminated": stored["done"][:, 0],
        }
        for key, state in {"observation": "obs", "next_observation": "next_obs"}.items():
            parts = {"observation": stored[state][:, 0], "achieved_goal": stored[state][:, 1]}
            columns |= prefixed(parts | {"desired_goal": stored["goal"]}, key)
        return Rows(columns, stored["rew"].shape[:1])

    def clear(self) -> None:
        self.buffer.clear()
