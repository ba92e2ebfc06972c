"""Gymnasium's vector envs in the vector env role."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from ...core.outcomes import Unsupported
from ...core.probe import Probe
from ...core.rows import Array, Leaves, Rows, flatten, join
from ..gym_probe import GymProbe
from ..gym_spaces import native_actions, observation_leaves, observation_rows
from ..watched import Watched
from .infos import info_of
from .releases import (
    DEFAULT_AUTORESET,
    FINAL_OBSERVATION,
    Autoreset,
    PlainWrapper,
    another_autoreset,
    autoreset_option,
    declared_autoreset,
    mask_option,
)


def _bounds(space: Any, key: str, side: int) -> Leaves:
    if isinstance(space, spaces.Box):
        return {key: (space.low, space.high)[side]}
    if isinstance(space, spaces.MultiDiscrete):
        return {key: getattr(space, "start", 0) + side * (space.nvec - 1)}
    parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
    return {k: v for n, part in parts for k, v in _bounds(part, join(key, str(n)), side).items()}


def _all_or_none(envs: Sequence[int] | None) -> None:
    if envs is not None:
        raise Unsupported("Gymnasium addresses all sub-envs at once")


class VectorEnvAdapter(Watched):
    sibling: Callable[[], "VectorEnvAdapter"]

    def __init__(self, env: Any, autoreset: Autoreset | None) -> None:
        self.env, self.autoreset = env, autoreset or DEFAULT_AUTORESET
        self.infos: Any = {}

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        return self._reset() if envs is None else self._reset_some(envs).at(list(envs))

    def masked_reset(self, envs: Sequence[int], *, mask_only: bool) -> list[Leaves]:
        return self._reset_some(envs).each()

    def seeded_reset(self, seed: int | list[int]) -> Rows:
        return self._reset(seed=seed)

    def reset_with(self, options: dict[str, Any] | list[dict[str, Any]]) -> Rows:
        if isinstance(options, list):
            raise Unsupported("Gymnasium gives all sub-envs the same options")
        return self._reset(options=options)

    def step(
        self, action: Array, envs: Sequence[int] | None = None, state: Rows | None = None
    ) -> Rows:
        return self.stepped(*self.env.step(self.native(action)))

    def native(self, action: Array) -> Any:
        return self.given(native_actions(self.env.single_action_space, action))

    def stepped(
        self, observation: Any, reward: Any, terminated: Any, truncated: Any, infos: Any
    ) -> Rows:
        self.returned(observation, reward, terminated, truncated, infos)
        self.infos = infos
        signals = {"reward": reward, "terminated": terminated, "truncated": truncated}
        latest = self._rows(observation, "next_observation")
        if self.autoreset != "same-step":
            return latest | signals
        rows, space = latest.each(), self.env.single_observation_space
        for env in np.flatnonzero(infos.get(f"_{FINAL_OBSERVATION}", ())):
            rows[env] = observation_leaves(space, infos[FINAL_OBSERVATION][env], "next_observation")
        return Rows.of(rows) | signals | latest.renamed("next_observation", "observation")

    def info(self, env: int, of: Literal["reset", "step"]) -> Leaves:
        info = info_of(self.infos, env)
        info.pop(FINAL_OBSERVATION, None)
        final = info.pop("final_info", info)
        return flatten(final if of == "step" else info)

    def random_actions(self, seed: int, count: int) -> list[Any]:
        self.env.action_space.seed(seed)
        return [self.env.action_space.sample() for _ in range(count)]

    def get_attribute(self, name: str, envs: Sequence[int] | None) -> Any:
        _all_or_none(envs)
        return self.env.get_attr(name)

    def set_attribute(self, name: str, value: Any, envs: Sequence[int] | None) -> None:
        _all_or_none(envs)
        self.env.set_attr(name, value)

    def call(self, name: str, envs: Sequence[int] | None, *arguments: Any, **keywords: Any) -> Any:
        _all_or_none(envs)
        return self.env.call(name, *arguments, **keywords)

    def bounds(self, of: Literal["observation", "action"]) -> list[Rows]:
        space = getattr(self.env, f"{of}_space")
        return [Rows(_bounds(space, of, side), (self.env.num_envs,)) for side in (0, 1)]

    def wrapped(self) -> "VectorEnvAdapter":
        return VectorEnvAdapter(PlainWrapper(self.env), self.autoreset)

    def describe(self) -> dict[str, str]:
        names = ("num_envs", "observation_space", "action_space")
        declared = {name: getattr(self.env, name) for name in names} | self.env.metadata
        settings = {name: str(value) for name, value in declared.items()}
        return settings | declared_autoreset(self.env.metadata)

    def close(self) -> None:
        self.env.close()

    def _reset(self, **arguments: Any) -> Rows:
        observation, self.infos = self.env.reset(**self.given(arguments))
        self.returned(observation, self.infos)
        return self._rows(observation, "observation")

    def _reset_some(self, envs: Sequence[int]) -> Rows:
        return self._reset(options=mask_option(np.isin(np.arange(self.env.num_envs), envs)))

    def _rows(self, batch: Any, key: str) -> Rows:
        return observation_rows(self.env.single_observation_space, batch, key, self.env.num_envs)


def build(
    env_class: Callable[..., Any],
    autoreset: Autoreset | None,
    probes: Sequence[Probe],
    **options: Any,
) -> VectorEnvAdapter:
    makers = [partial(GymProbe, probe) for probe in probes]
    env = VectorEnvAdapter(env_class(makers, **autoreset_option(autoreset), **options), autoreset)
    env.sibling = partial(build, env_class, another_autoreset(autoreset), probes[:1], **options)
    return env
