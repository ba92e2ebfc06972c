"""N-step, hindsight and rollout buffers in the estimator role."""

import pickle
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...core.probe import Probe
from ...core.roles.estimator import EstimatorPlan, Handed, goal_reward
from ...core.rows import Array, Leaves, Rows, flatten, join, nest, under
from ..gym_probe import GymProbe
from .buffer import unflattened


class GoalProbe(GymProbe):
    def compute_reward(self, achieved: Array, desired: Array, infos: Any) -> Array:
        return goal_reward(achieved, desired, np.array([info.get("tag", 0) for info in infos]))


def shaped(probe: Probe, **native: Any) -> Leaves:
    """Columns of observations and actions, which SB3 flattens, in the shapes of their spaces."""
    columns = {}
    for name, tree in native.items():
        spaces = {"": probe.action} if name == "action" else probe.form.leaves
        for path, column in flatten(tree).items():
            leaf = spaces[path]
            stored = (leaf.size,) if name == "action" else leaf.shape or (1,)
            columns[join(name, path)] = unflattened(column, stored, leaf.shape)
    return columns


def _numpy(tree: Any) -> Any:
    return nest({path: tensor.numpy() for path, tensor in flatten(tree).items()})


@dataclass
class Holder:
    """Stands in for the algorithm where a buffer is used on its own."""

    replay_buffer: Any
    env: Any
    normaliser: Any = None

    def get_vec_normalize_env(self) -> Any:
        return self.normaliser

    def save_replay_buffer(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self.replay_buffer))

    def load_replay_buffer(self, path: Path, truncate_last_traj: bool) -> None:
        self.replay_buffer = pickle.loads(path.read_bytes())
        if hasattr(self.replay_buffer, "set_env"):
            self.replay_buffer.set_env(self.env)
        if truncate_last_traj:
            self.replay_buffer.truncate_last_trajectory()


class ReplayEstimator:
    """`make` gives an off-policy algorithm, or a `Holder`."""

    def __init__(self, make: Callable[[EstimatorPlan, Handed], Any], plan: EstimatorPlan) -> None:
        self.make, self.plan, self.handed = make, plan, Handed()
        self.owner = make(plan, self.handed)
        np.random.seed(0)

    def extend(self, steps: Rows) -> None:
        for time in range(steps.shape[1]):
            step = steps.at(np.s_[:, time]).columns
            limited = step["truncated"] & ~step["terminated"]
            self.owner.replay_buffer.add(
                *(nest(under(step, key)) for key in ("observation", "next_observation")),
                step["action"],
                step["reward"],
                step["terminated"] | step["truncated"],
                [
                    {"tag": tag} | ({"TimeLimit.truncated": True} if limit else {})
                    for tag, limit in zip(step["next_info.tag"], limited, strict=True)
                ],
            )

    def targets(self) -> Rows:
        buffer, normaliser = self.owner.replay_buffer, self.owner.get_vec_normalize_env()
        count = self.plan.draws(buffer.n_envs)
        sample = buffer.sample(count, normaliser)
        now, later, reward = map(
            _numpy, (sample.observations, sample.next_observations, sample.rewards)
        )
        if normaliser:
            now, later = map(normaliser.unnormalize_obs, (now, later))
            reward = normaliser.unnormalize_reward(reward)
        columns = shaped(
            self.plan.probe, observation=now, next_observation=later, action=_numpy(sample.actions)
        )
        signals = {"reward": reward, "terminated": _numpy(sample.dones)}
        if (discounts := getattr(sample, "discounts", None)) is not None:
            signals["discount"] = _numpy(discounts)
        return Rows(columns | {key: column[:, 0] for key, column in signals.items()}, (count,))

    def clear(self) -> None:
        self.owner.replay_buffer.reset()

    def reload(self, *, cut: bool) -> None:
        saved, self.owner = self.owner, self.make(self.plan, self.handed)
        with tempfile.TemporaryDirectory() as folder:
            saved.save_replay_buffer(Path(folder, "buffer.pkl"))
            self.owner.load_replay_buffer(Path(folder, "buffer.pkl"), truncate_last_traj=cut)


def epoch(buffer: Any, probe: Probe, size: int | None) -> Rows:
    """All that a rollout buffer's `get` yields."""
    names: Mapping[str, str] = {
        "value": "old_values",
        "log_ratio": "old_log_prob",
        "advantage": "advantages",
        "target": "returns",
    }
    return Rows.concatenate(
        [
            Rows(
                shaped(probe, observation=_numpy(batch.observations), action=_numpy(batch.actions))
                | {key: _numpy(getattr(batch, name)) for key, name in names.items()},
                batch.returns.shape,
            )
            for batch in buffer.get(size)
        ]
    )


class RolloutEstimator:
    """`make` is called as a rollout buffer's class is."""

    def __init__(
        self, make: Callable[..., Any], lanes: int, minibatch: int | None, plan: EstimatorPlan
    ) -> None:
        env, self.plan, self.minibatch, self.handed = (
            GymProbe(plan.probe),
            plan,
            minibatch,
            Handed(),
        )
        spaces = env.observation_space, env.action_space
        self.buffer = make(
            plan.length, *spaces, "cpu", gae_lambda=plan.trace, gamma=plan.gamma, n_envs=lanes
        )
        np.random.seed(0)

    def extend(self, steps: Rows) -> None:
        done = np.ones(steps.shape[0], bool)
        for time in range(steps.shape[1]):
            step = steps.at(np.s_[:, time]).columns
            value, log_prob = (torch.as_tensor(step[key]) for key in ("value", "log_ratio"))
            observation = nest(under(step, "observation"))
            self.buffer.add(
                observation, step["action"], step["reward"], done, value[:, None], log_prob
            )
            done = self.handed("done", step["terminated"] | step["truncated"])
        self.buffer.compute_returns_and_advantage(
            torch.as_tensor(step["next_value"][:, None]), done
        )

    def targets(self) -> Rows:
        return epoch(self.buffer, self.plan.probe, self.minibatch)

    def clear(self) -> None:
        self.buffer.reset()
