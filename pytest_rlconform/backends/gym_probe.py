"""The probe as a Gymnasium env."""

from typing import Any

import gymnasium
from gymnasium import spaces

from ..core.irregular import Whole
from ..core.probe import Probe
from .gym_spaces import action_space, observation_space, plain_action

__all__ = ["GymProbe", "action_space"]


class GymProbe(gymnasium.Env[Any, Any]):
    # Shared by all instances, as is usual, but not with other classes of env.
    metadata: dict[str, Any] = {"render_modes": []}  # noqa: RUF012

    def __init__(self, probe: Probe) -> None:
        self.inner = probe()
        self.observation_space, self.action_space = observation_space(probe), action_space(probe)
        self.label = self.inner.label
        if probe.seed_method:
            self.seed = self.inner.seed

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        observation, info = self.inner.reset(seed=seed, options=options)
        return self._native(observation), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.inner.step(plain_action(action))
        return self._native(observation), reward, terminated, truncated, info

    def echo(self, first: Any, *, second: Any) -> Any:
        self.inner.label = self.label
        return self.inner.echo(first, second=second)

    def close(self) -> None:
        self.inner.close()

    def _native(self, observation: Any) -> Any:
        if not isinstance(observation, Whole):
            return observation
        is_graph = isinstance(self.observation_space, spaces.Graph)
        return spaces.GraphInstance(*observation.value) if is_graph else observation.value
