"""`ReplayBuffer` and `DictReplayBuffer` in the buffer role. Rows show in samples only."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.save_util import load_from_pkl, save_to_pkl
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from ...core.actions import CHOICES
from ...core.forms import Leaf
from ...core.outcomes import Unsupported
from ...core.roles import BufferPlan, Sample
from ...core.roles.replay import Conventions, Draw, Saves
from ...core.rows import Array, Leaves, Rows, flatten, join, under

_BARE = "observation"  # the key of a bare observation in a dict buffer


def _space(leaf: Leaf) -> spaces.Space[Any]:
    if leaf.kind == "discrete":
        return spaces.Discrete(CHOICES)
    if leaf.kind == "multi-discrete":
        return spaces.MultiDiscrete(np.full(leaf.shape, CHOICES))
    if leaf.kind == "multi-binary":
        return spaces.MultiBinary(leaf.size)
    return spaces.Box(0, 1, leaf.shape, np.dtype(leaf.dtype).type)  # a buffer ignores the bounds


def unflattened(column: Any, native: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    """From SB3's shape for a value to the space's. Any other shape is left for the judge."""
    values = np.asarray(column)
    return values.reshape(len(values), *shape) if values.shape[1:] == native else values


class _Spaces(gymnasium.Env[Any, Any]):
    def __init__(self, observation: spaces.Space[Any], action: spaces.Space[Any]) -> None:
        self.observation_space, self.action_space = observation, action


class BufferAdapter:
    def __init__(
        self,
        build: Callable[..., Any],
        lanes: int,
        conventions: Conventions,
        plan: BufferPlan,
        *,
        dicts: bool,
    ) -> None:
        """`build` is the buffer's class, or a function that takes the same arguments."""
        self.lanes, self.conventions, self.plan, self.dicts = lanes, conventions, plan, dicts
        self.seed_globals(plan.seed)
        space = self._tree({path: _space(leaf) for path, leaf in plan.form.leaves.items()})
        both = (spaces.Dict(space) if dicts else space), _space(plan.action)
        self.buffer = build(plan.length * lanes, *both, device="cpu", n_envs=lanes)
        self.normaliser = None
        if plan.normaliser:
            venv = DummyVecEnv([partial(_Spaces, *both)])
            self.normaliser = VecNormalize(venv, clip_obs=np.inf, clip_reward=np.inf, epsilon=0)
            statistics = list(flatten(self.normaliser.obs_rms).values())
            for moments in statistics:
                moments.mean += plan.normaliser.mean
            for moments in (*statistics, self.normaliser.ret_rms):
                moments.var *= plan.normaliser.scale**2

    def seed_globals(self, seed: int) -> None:
        np.random.seed(seed)

    def _tree(self, leaves: Leaves) -> Any:
        """SB3's dicts have one level, so a whole path is one key."""
        if self.dicts:
            return {path or _BARE: value for path, value in leaves.items()}
        if list(leaves) != [""]:
            raise Unsupported("this buffer takes one array as its observation")
        return leaves[""]

    def _arguments(self, step: Rows) -> tuple[Any, ...]:
        terminated, truncated = step["terminated"], step["truncated"]
        # As Gymnasium's flags leave a VecEnv, which may also leave the key out.
        infos = [{"TimeLimit.truncated": True} if cut else {} for cut in truncated & ~terminated]
        now, later = (self._tree(under(step.columns, key)) for key in (_BARE, "next_observation"))
        arguments = now, later, step["action"], step["reward"], terminated | truncated, infos
        self.plan.watch("add", lambda: flatten(arguments))
        return arguments

    def add(self, rows: Rows, lanes: Sequence[int]) -> None:
        self.buffer.add(*self._arguments(rows))

    def extend(self, rows: Rows) -> None:
        by_lane = rows.reshape(self.lanes, rows.size // self.lanes)
        steps = [self._arguments(by_lane.at(np.s_[:, step])) for step in range(by_lane.shape[1])]
        self.buffer.extend(*zip(*steps, strict=True))

    def count(self) -> int:
        return int(self.buffer.size() * self.lanes)

    def clear(self) -> None:
        self.buffer.reset()

    def draw(self, count: int) -> Draw:
        batch, action = self.buffer.sample(count, env=self.normaliser), self.plan.action
        columns = {
            "action": unflattened(batch.actions, (action.size,), action.shape),
            "reward": unflattened(batch.rewards, (1,), ()),
            "terminated": unflattened(batch.dones, (1,), ()),
        }
        for key, tree in [
            (_BARE, batch.observations),
            ("next_observation", batch.next_observations),
        ]:
            for path, leaf in self.plan.form.leaves.items():
                tensor = tree[path or _BARE] if self.dicts else tree
                columns[join(key, path)] = unflattened(tensor, leaf.shape or (1,), leaf.shape)
        return Draw(Rows(columns, columns["reward"].shape[:1]))

    def sample(self, count: int) -> Sample:
        return Sample(self.draw(count).rows, None)

    def contents(self) -> Rows:
        return self.read(slice(None))

    def read(self, index: Any) -> Rows:
        raise Unsupported("SB3's replay buffers have no call that reads rows by index")

    def save(self, way: Saves, folder: Path) -> Any:
        save_to_pkl(folder / "buffer.pkl", self.buffer)  # as `save_replay_buffer` does
        return folder / "buffer.pkl"

    def load(self, way: Saves, saved: Any) -> None:
        self.buffer = load_from_pkl(saved)
