"""`pettingzoo.AECEnv`. A frame is what the agent whose turn comes next is told."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..columns import Column
from ..faults import Fault
from ..frozen import show
from ..source import literal
from ..tactics import Player
from .driver import Frame, is_set
from .gymnasium_env import STEP
from .pettingzoo_agents import AgentsDriver

_NAMES = STEP.split(", ")
_TABLES = ("rewards", "terminations", "truncations", "infos")
_LOOK = (
    "\nagent, agents, rewards = env.agent_selection, list(env.agents), dict(env.rewards)"
    f"\nif agents:\n    {STEP} = env.last()"
)


class AECDriver(AgentsDriver):
    api = "a PettingZoo AEC env"
    reused_by_design = ("info",)

    def _first_frame(self, result: Any) -> Frame:
        self.owed: dict[Any, Any] = defaultdict(float)
        if any(self.env.terminations.values()) or any(self.env.truncations.values()):
            check = "not any([*env.terminations.values(), *env.truncations.values()])"
            raise Fault("ENV-6", "ended-at-reset", "an agent has finished at reset", check=check)
        return self._look()

    def step(self, action: Any) -> Frame:
        frame = self.frame
        returned = self.env.step(self._lend("action", action))
        if returned is not None:
            message = f"step returned {show(returned)}, not None"
            raise Fault("ENV-1", "returns:step", message, check="returned is None")
        if self._is_finished():
            self._finish(frame["agent"], frame["terminated"])
        for agent in frame["agents"]:
            if agent not in self.env.agents and agent not in self.finished:
                message = f"{literal(agent)} left env.agents before its last turn"
                raise Fault("ENV-7", "agent-vanished", message, check="waiting <= set(agents)")
        self.owed.pop(frame["agent"], None)
        for agent, reward in self.env.rewards.items():
            if isinstance(reward, int | float | np.number | np.ndarray):
                self.owed[agent] = self.owed[agent] + reward
        self.frame = self._look()
        return self.frame

    def _look(self) -> Frame:
        agents = self._roll_call()
        for table in _TABLES:
            if set(found := getattr(self.env, table)) != set(agents) and agents:
                message = f"env.{table} has the agents {list(found)}, but env.agents is {agents}"
                check = f"set(env.{table}) == set(env.agents)"
                raise Fault("ENV-7", "wrong-agents", message, path=(table,), check=check)
        if not agents:
            return {"agents": agents}
        agent = self.env.agent_selection
        if agent not in agents:
            message = f"it is the turn of {literal(agent)}, which is not in env.agents"
            raise Fault("ENV-7", "absent-agent-selected", message, check="agent in agents")
        self.dial = self.dials[agent]
        frame = dict(zip(_NAMES, self.env.last(), strict=True))
        # The tables are the env's own to reuse.
        tables = {
            "agents": agents,
            "rewards": {a: copy.copy(r) for a, r in self.env.rewards.items()},
        }
        return {"agent": agent, **frame, **tables, "owed": self.owed.get(agent, 0.0)}

    def reset_source(self, arguments: str, seed: object) -> str:
        return f"env.reset({arguments})\nowed = {{}}{_LOOK}"

    def step_source(self, before: str) -> str:
        owed = "owed = {a: owed.get(a, 0) * (a != agent) + r for a, r in env.rewards.items()}"
        return (
            f"waiting = set(agents) - {{agent}}\n{before}returned = env.step(action)\n{owed}{_LOOK}"
        )

    def look(self, _: None) -> Frame:
        return super().look(_) | {"views": {a: self.env.observe(a) for a in self.env.agents}}

    def look_source(self) -> str:
        return super().look_source() + "\nviews = {a: env.observe(a) for a in env.agents}"

    def _is_finished(self) -> bool:
        return is_set(self.frame["terminated"]) or is_set(self.frame["truncated"])

    def mask(self) -> Any:
        return self._mask_in(
            self.dial, {name: self.frame[name] for name in ("observation", "info")}
        )

    def choose(self, player: Player) -> Any:
        return None if self._is_finished() else super().choose(player)

    def allows(self, action: Any) -> bool:
        if self._is_finished() or action is None:
            return self._is_finished() and action is None
        try:
            self.dial.coerce(action)  # in a shortened trial it may have been another agent's
        except ValueError:
            return False
        return super().allows(action)

    def consult(self, policy: Callable[..., Any]) -> Any:
        observation = copy.deepcopy(self.frame["observation"])
        return None if self._is_finished() else policy(observation, self.frame["agent"])

    def coerce(self, given: Any) -> Any:
        return None if self._is_finished() else super().coerce(given)

    def judge(self, frames: Column) -> Iterator[Fault]:
        yield from self._judge_looks(frames)
        for agent in self.dials:
            turns = frames.where(lambda frame, agent=agent: frame.get("agent", self) == agent)  # type: ignore[misc]
            yield from self._judge_agent(agent, {name: turns[name] for name in _NAMES})
        for at, frame in zip(frames.at, frames.values, strict=True):
            reward, owed = frame.get("reward"), frame.get("owed")
            numbers = all(isinstance(value, int | float | np.number) for value in (reward, owed))
            if numbers and abs(reward - owed) > 1e-4 * (1 + abs(owed)):
                message = (
                    f"last() gives {literal(frame['agent'])} a reward of {reward}, but env.rewards "
                    f"has given it {owed} since its last turn"
                )
                fix = (
                    "Zero _cumulative_rewards[agent] on its turn, then call _accumulate_rewards()."
                )
                check = "np.isclose(reward, owed.get(agent, 0))"
                yield Fault("ENV-7", "reward-lost", message, at, ("reward",), check=check, fix=fix)
                return
