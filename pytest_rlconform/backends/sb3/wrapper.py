"""Stable-Baselines3's wrappers in the wrapper role: around each sub-env, or around a `VecEnv`."""

import csv
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv

from ...core.roles.wrapper import Reply, Space
from ...core.rows import Array, Leaves, Rows, flatten
from ...core.wrapping.layers import Wrap, unwrapped
from ...core.wrapping.probe import WrappedProbe
from ..gym_wrapped import described, sampled, step_row, wrapped_env
from . import algorithm


def saved_and_loaded(adapter: "WrapperAdapter") -> Any:
    with tempfile.TemporaryDirectory() as folder:
        adapter.env.save(path := str(Path(folder, "saved")))
        return type(adapter.env).load(path, adapter.env.venv)


class WrapperAdapter:
    """`each` wraps every sub-env, and `batch` the `VecEnv`. `renew` makes a reloaded wrapper."""

    autoreset: Literal["same-step"] = "same-step"

    def __init__(
        self,
        probes: Sequence[WrappedProbe],
        *,
        each: Wrap = unwrapped,
        batch: Wrap = unwrapped,
        env_class: Callable[..., Any] = DummyVecEnv,
        renew: Callable[["WrapperAdapter"], Any] = saved_and_loaded,
    ) -> None:
        self.inner = env_class([partial(wrapped_env, each, probe) for probe in probes])
        self.env, self.batch, self.renew = batch(self.inner), batch, renew

    def actions(self, count: int) -> Sequence[Any]:
        return sampled(self.env.action_space, count)

    def spaces(self) -> Sequence[Space]:
        return [described(self.env.observation_space)]

    def wrapped_space(self) -> Space:
        return described(self.inner.get_attr("unwrapped", 0)[0].observation_space)

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Reply:
        if seed is not None:
            self.env.seed(seed)
        return partial(self._split, self.env.reset(), "observation")

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Reply:
        observation, reward, done, infos = self.env.step(action)

        def read() -> list[Leaves]:
            cut = np.array([info.get("TimeLimit.truncated", False) for info in infos])
            signals = {"reward": reward, "terminated": done & ~cut, "truncated": cut}
            # With no terminal observation, the one returned is still the next episode's first.
            told = [
                {"terminal_observation": {}} | info if ended else info
                for info, ended in zip(infos, done, strict=True)
            ]
            return list(map(step_row, self._split(observation), self._split(signals), told))

        return read

    def freeze(self) -> None:
        self.env.training = False

    def reload(self) -> None:
        self.env = self.renew(self)

    def episodes(self) -> Sequence[tuple[float, int]]:
        if self.env is not self.inner:
            lines = Path(self.env.results_writer.file_handler.name).read_text().splitlines()
            return [(float(row["r"]), int(row["l"])) for row in csv.DictReader(lines[1:])]
        returns, lengths = map(self.env.env_method, ("get_episode_rewards", "get_episode_lengths"))
        logs = zip(returns, lengths, strict=True)
        return [episode for log in logs for episode in zip(*log, strict=False)]

    def collect(self, steps: int) -> Rows:
        size, nested = self.env.num_envs, hasattr(self.env.observation_space, "spaces")
        model = algorithm.build(
            DQN,
            "MultiInputPolicy" if nested else "MlpPolicy",
            self.env,
            buffer_size=steps * size,
            learning_starts=2 * steps * size,
            train_freq=1,
            seed=0,
        )
        model.set_logger(Logger(None, []))
        buffer: Any = model.learn(steps * size).replay_buffer
        columns = flatten(buffer.observations, "observation") | {"reward": buffer.rewards}
        columns |= flatten(buffer.next_observations, "next_observation")
        return Rows(
            {key: np.swapaxes(column, 0, 1) for key, column in columns.items()}, (size, steps)
        )

    def close(self) -> None:
        self.env.close()

    def _split(self, tree: Any, prefix: str = "") -> list[Leaves]:
        return Rows(flatten(tree, prefix), (self.env.num_envs,)).each()
