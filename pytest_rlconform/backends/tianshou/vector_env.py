"""Tianshou's vector envs in the vector env role and, with `wait_num`, the async env role."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any, Literal

import numpy as np
from tianshou.env import VectorEnvWrapper

from ...core.irregular import Whole
from ...core.outcomes import Unsupported
from ...core.probe import Probe
from ...core.rows import Array, Leaves, Rows, flatten
from ..gym_probe import GymProbe
from ..watched import Watched
from .convert import observations


def build(env_class: Any, probes: Sequence[Probe], wait_num: int | None = None) -> Any:
    return env_class([partial(GymProbe, probe) for probe in probes], wait_num=wait_num)


class VectorEnvAdapter(Watched):
    autoreset: Literal["caller"] = "caller"

    def __init__(
        self, env_class: Any, probes: Sequence[Probe], wait_num: int | None = None
    ) -> None:
        self.env, self.probe = build(env_class, probes, wait_num), probes[0]
        self.infos: dict[int, Any] = {}

    def reset(self, envs: Sequence[int] | None = None, **arguments: Any) -> Rows:
        observation, infos = self.env.reset(self.given(envs), **self.given(arguments))
        self.returned(observation, infos)
        self.infos = dict(zip(envs or range(len(self.env)), infos, strict=False))
        return self._rows(observation, "observation")

    def seeded_reset(self, seed: int | list[int]) -> Rows:
        self.env.seed(self.given(seed))
        return self.reset()

    def reset_with(self, options: dict[str, Any] | list[dict[str, Any]]) -> Rows:
        if isinstance(options, list):
            raise Unsupported("Tianshou gives all sub-envs the same options")
        return self.reset(options=options)

    def step(
        self, action: Array | None, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        self.returned(*(result := self.env.step(self.given(action), self.given(envs))))
        observation, reward, terminated, truncated, infos = result
        self.infos = {info["env_id"]: info for info in infos}
        tagged = self.probe.info == "tag"
        return (
            self._rows(observation, "next_observation")
            | {"env": np.array([info["env_id"] for info in infos])}
            | ({"next_info.tag": np.array([info.get("tag") for info in infos])} if tagged else {})
            | {"reward": reward, "terminated": terminated, "truncated": truncated}
        )

    def info(self, env: int, of: Literal["reset", "step"]) -> Leaves:
        return flatten({k: v for k, v in self.infos.get(env, {}).items() if k != "env_id"})

    def random_actions(self, seed: int, count: int) -> list[Any]:
        self.env.seed(seed)
        spaces = self.env.action_space  # fetched once, as the collector does
        return [[space.sample() for space in spaces] for _ in range(count)]

    def get_attribute(self, name: str, envs: Sequence[int] | None) -> Any:
        return self.env.get_env_attr(name, envs)

    def set_attribute(self, name: str, value: Any, envs: Sequence[int] | None) -> None:
        if isinstance(value, list):
            raise Unsupported("Tianshou sets one value at a time")
        self.env.set_env_attr(name, value, envs)

    def call(self, name: str, envs: Sequence[int] | None, *arguments: Any, **keywords: Any) -> Any:
        raise Unsupported("Tianshou calls no method of a sub-env")

    def wrapped(self) -> "VectorEnvAdapter":
        outer = copy(self)
        outer.env = VectorEnvWrapper(self.env)
        return outer

    def close(self) -> None:
        self.env.close()

    def _rows(self, batch: Any, key: str) -> Rows:
        if self.probe.form.leaves[self.probe.form.anchor].kind == "uneven":
            return Rows.of([{key: Whole(observation)} for observation in batch])
        return observations(batch, key)


class AsyncEnvAdapter(VectorEnvAdapter):
    def __init__(self, env_class: Any, probes: Sequence[Probe]) -> None:
        super().__init__(env_class, probes, wait_num=1)

    def force_reset(self) -> Rows:
        return self.reset()

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        return self.step(action, envs)

    def receive(self, timeout: float | None = None) -> Rows:
        return self.step(None)
