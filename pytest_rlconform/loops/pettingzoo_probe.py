"""Probes as the agents of a PettingZoo parallel env."""

from collections.abc import Mapping, Sequence
from typing import Any

from pettingzoo import ParallelEnv

from ..backends.gym_probe import GymProbe
from ..core.probe import Probe


class ParallelProbe(ParallelEnv):
    def __init__(self, probes: Sequence[Probe]) -> None:
        self.metadata, self.render_mode = {"name": "probe_v0", "render_modes": []}, None
        self.envs = {f"agent_{n}": GymProbe(probe) for n, probe in enumerate(probes)}
        self.possible_agents = list(self.envs)
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> Any:
        return self.envs[agent].observation_space

    def action_space(self, agent: str) -> Any:
        return self.envs[agent].action_space

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self.agents = list(self.envs)
        return self._by_agent([env.reset(seed=seed) for env in self.envs.values()], 2)

    def step(self, actions: Mapping[str, Any]) -> Any:
        results = self._by_agent([self.envs[a].step(actions[a]) for a in self.agents], 5)
        _, _, terminated, truncated, _ = results
        self.agents = [agent for agent in self.agents if not terminated[agent] | truncated[agent]]
        return results

    def _by_agent(self, results: Sequence[Sequence[Any]], fields: int) -> tuple[Any, ...]:
        named = list(zip(self.agents, results, strict=True))
        return tuple({agent: result[field] for agent, result in named} for field in range(fields))
