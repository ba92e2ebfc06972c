"""Tianshou's vector env wrappers in the wrapper role."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

from tianshou.env import DummyVectorEnv

from ...core.roles.wrapper import Reply, Space
from ...core.rows import Array, flatten
from ...core.wrapping.layers import Wrap, unwrapped
from ...core.wrapping.probe import WrappedProbe
from ..gym_wrapped import described, sampled, step_row, wrapped_env


class WrapperAdapter:
    """`each` wraps every sub-env, and `batch` the vector env."""

    autoreset: Literal["caller"] = "caller"

    def __init__(
        self,
        probes: Sequence[WrappedProbe],
        *,
        each: Wrap = unwrapped,
        batch: Wrap = unwrapped,
        env_class: Callable[..., Any] = DummyVectorEnv,
    ) -> None:
        self.inner = env_class([partial(wrapped_env, each, probe) for probe in probes])
        self.env, self.batch = batch(self.inner), batch

    def actions(self, count: int) -> Sequence[Any]:
        return sampled(self.env.action_space[0], count)

    def spaces(self) -> Sequence[Space]:
        return [described(self.env.observation_space[0])]

    def wrapped_space(self) -> Space:
        return described(self.inner.get_env_attr("unwrapped", 0)[0].observation_space)

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Reply:
        observations, _ = self.env.reset(envs, **({} if seed is None else {"seed": seed}))
        return lambda: [flatten(observation, "observation") for observation in observations]

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Reply:
        results = self.env.step(action, envs)
        return lambda: [
            step_row(flatten(seen), {"reward": paid, "terminated": over, "truncated": cut}, info)
            for seen, paid, over, cut, info in zip(*results, strict=True)
        ]

    def freeze(self) -> None:
        self.env.update_obs_rms = False

    def reload(self) -> None:
        statistics, self.env = self.env.get_obs_rms(), self.batch(self.inner)
        self.env.set_obs_rms(statistics)

    def close(self) -> None:
        self.env.close()
