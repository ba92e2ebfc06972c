"""Wrappers over Gymnasium envs: the probe's spaces, and one wrapped env in the wrapper role."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from ..core.roles.wrapper import Bounds, Reply, Space
from ..core.rows import Array, Leaves, flatten, join
from ..core.wrapping.layers import Wrap
from ..core.wrapping.probe import WrappedProbe
from .gym_probe import GymProbe
from .gym_spaces import bounded, composed

_FINAL_OBSERVATION = ("final_obs", "final_observation", "terminal_observation")


class SceneEnv(GymProbe):
    """Declares its scene's own bounds."""

    def __init__(self, probe: WrappedProbe) -> None:
        super().__init__(probe)
        scene = probe.form
        leaves = {path: bounded(scene.leaves[path], at[:2]) for path, at in scene.space.items()}
        self.observation_space = composed(scene.tree(leaves))


def wrapped_env(wrap: Wrap, probe: WrappedProbe) -> Any:
    return wrap(SceneEnv(probe))


def described(space: Any, path: str = "") -> dict[str, Bounds]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        children = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        parts = [described(child, join(path, str(name))) for name, child in children]
        return {key: bounds for part in parts for key, bounds in part.items()}
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    else:
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
        low = np.zeros_like(counts) + getattr(space, "start", 0)
        high = low + counts - 1
    return {path: Bounds(np.asarray(low), np.asarray(high), np.dtype(space.dtype))}


def sampled(space: Any, count: int) -> list[Any]:
    space = deepcopy(space)
    space.seed(0)
    samples = [space.sample() for _ in range(count)]
    if isinstance(space, spaces.Dict | spaces.Tuple):  # each stays one item when they are stacked
        return [np.fromiter([sample], object).reshape(()) for sample in samples]
    return samples


def step_row(observation: Leaves, signals: Leaves, info: Mapping[str, Any]) -> Leaves:
    """One sub-env's step. `observation` holds the leaves of the one that the call returned."""
    row = signals.copy()
    final = next((info[key] for key in _FINAL_OBSERVATION if key in info), None)
    if final is not None:
        row |= flatten(final, "next_observation")
    for path, value in observation.items():
        row[join("next_observation" if final is None else "observation", path)] = value
    info = {**info, **(info.get("final_info") or {})}
    if isinstance(info.get("episode"), Mapping) and {"r", "l"} <= info["episode"].keys():
        # Before 1.0, Gymnasium gives one env's totals as arrays of one.
        totals = {name: np.squeeze(info["episode"][name[0]]) for name in ("return", "length")}
        row |= flatten(totals, "episode")
    return row | {"info.tag": info.get("tag", np.nan)}


class EnvAdapter:
    """One env, with no vector env around it."""

    def __init__(
        self,
        wrap: Wrap,
        probes: Sequence[WrappedProbe],
        autoreset: Literal["caller", "same-step", "next-step"] = "caller",
    ) -> None:
        (probe,) = probes
        self.env, self.autoreset = wrapped_env(wrap, probe), autoreset

    def actions(self, count: int) -> Sequence[Any]:
        return sampled(self.env.action_space, count)

    def spaces(self) -> Sequence[Space]:
        return [described(self.env.observation_space)]

    def wrapped_space(self) -> Space:
        return described(self.env.unwrapped.observation_space)

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Reply:
        observation, _ = self.env.reset(seed=seed)
        return lambda: [flatten(observation, "observation")]

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Reply:
        observation, reward, terminated, truncated, info = self.env.step(action[0])
        signals = {"reward": reward, "terminated": terminated, "truncated": truncated}
        return lambda: [step_row(flatten(observation), signals, info)]

    def close(self) -> None:
        self.env.close()
