"""A `VecEnv` in the vector env role and, through `step_async` and `step_wait`, the async one."""

import multiprocessing
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecEnvWrapper

from ...core.outcomes import Unsupported
from ...core.probe import Probe
from ...core.rows import Array, Leaves, Rows, flatten
from ..features import offered, optional
from ..gym_probe import GymProbe
from ..gym_spaces import observation_rows
from ..watched import Watched


class _PlainWrapper(VecEnvWrapper):
    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        return self.venv.step_wait()


def _indices(envs: Sequence[int] | None) -> Sequence[int] | int | None:
    return envs[0] if envs and len(envs) == 1 else envs


class VectorEnvAdapter(Watched):
    autoreset: Literal["same-step"] = "same-step"

    def __init__(self, env: Any) -> None:
        self.env = env
        self.done: Any = ()
        self.infos: Any = ()

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        self.returned(observation := self.env.reset())
        return self._rows(observation)

    def seeded_reset(self, seed: int | list[int]) -> Rows:
        if isinstance(seed, list):
            raise Unsupported("a VecEnv takes one seed")
        self.env.seed(seed)
        return self.reset()

    def reset_with(self, options: dict[str, Any] | list[dict[str, Any]]) -> Rows:
        offered(self.env, "set_options")(self.given(options))
        return self.reset()

    def step(
        self, action: Array, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        return self.stepped(*self.env.step(self.given(action)))

    def stepped(self, observation: Any, reward: Any, done: Any, infos: Any) -> Rows:
        self.returned(observation, reward, done, infos)
        self.done, self.infos = done, infos
        latest = self._rows(observation)
        rows = latest.renamed("observation", "next_observation").each()
        for env in np.flatnonzero(done):
            # Without it, a caller is left with the next episode's first observation.
            if "terminal_observation" in infos[env]:
                rows[env] = flatten(infos[env]["terminal_observation"], "next_observation")
        truncated = np.array([info.get("TimeLimit.truncated", False) for info in infos])
        signals = {"reward": reward, "terminated": done & ~truncated, "truncated": truncated}
        return Rows.of(rows) | signals | latest

    def info(self, env: int, of: Literal["reset", "step"]) -> Leaves:
        if of == "reset":
            return flatten(self.env.reset_infos[env])
        added = ["TimeLimit.truncated", *["terminal_observation"] * bool(self.done[env])]
        return flatten({key: value for key, value in self.infos[env].items() if key not in added})

    def get_attribute(self, name: str, envs: Sequence[int] | None) -> Any:
        return self.env.get_attr(name, _indices(envs))

    def set_attribute(self, name: str, value: Any, envs: Sequence[int] | None) -> None:
        if isinstance(value, list):
            raise Unsupported("a VecEnv sets one value at a time")
        self.env.set_attr(name, value, _indices(envs))

    def call(self, name: str, envs: Sequence[int] | None, *arguments: Any, **keywords: Any) -> Any:
        return self.env.env_method(name, *arguments, indices=_indices(envs), **keywords)

    def wrapped(self) -> "VectorEnvAdapter":
        return VectorEnvAdapter(_PlainWrapper(self.env))

    def close(self) -> None:
        self.env.close()

    def _rows(self, batch: Any) -> Rows:
        return observation_rows(self.env.observation_space, batch, "observation", self.env.num_envs)


class AsyncEnvAdapter:
    def __init__(self, env_class: Callable[..., Any], probes: Sequence[Probe]) -> None:
        self.vector = build(env_class, probes)
        self.env = self.vector.env

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        return self.vector.reset()

    def force_reset(self) -> Rows:
        return self.reset()

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        self.env.step_async(action)
        return Rows.of([])

    def receive(self, timeout: float | None = None) -> Rows:
        return self.vector.stepped(*self.env.step_wait()) | {"env": np.arange(self.env.num_envs)}

    def close(self) -> None:
        self.env.close()


def by_make_vec_env(makers: Sequence[Callable[[], Any]]) -> Any:
    """In-process, since every worker would be handed the same maker."""
    remaining = iter(makers)
    return make_vec_env(lambda: next(remaining)(), len(makers))


def build(
    env_class: Callable[..., Any], probes: Sequence[Probe], **options: Any
) -> VectorEnvAdapter:
    options = optional(env_class, start_method=multiprocessing.get_start_method()) | options
    return VectorEnvAdapter(env_class([partial(GymProbe, probe) for probe in probes], **options))
