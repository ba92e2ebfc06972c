"""`pettingzoo.ParallelEnv`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..columns import Column
from ..faults import Fault
from ..frozen import show
from ..source import literal
from ..tactics import Player
from .driver import Frame, is_set, unexpected_return
from .gymnasium_env import RESET, STEP
from .pettingzoo_agents import AgentsDriver

_NAMES = STEP.split(", ")


class ParallelDriver(AgentsDriver):
    api = "a PettingZoo parallel env"

    def _first_frame(self, result: Any) -> Frame:
        if not isinstance(result, tuple) or len(result) != 2:
            raise unexpected_return(result, "reset", RESET)
        frame = {"observation": result[0], "info": result[1]}
        _require_data(frame, self.env.agents)
        return frame | {"agents": self._roll_call()}

    def step(self, action: Any) -> Frame:
        before = self.frame["agents"]
        result = self.env.step(self._lend("action", action))
        if not isinstance(result, tuple) or len(result) != 5:
            raise unexpected_return(result, "step", STEP)
        frame = dict(zip(_NAMES, result, strict=True))
        _require_data(frame, before)
        gone = set(self.finished)
        for agent in before:
            terminated, truncated = (is_set(frame[f][agent]) for f in ("terminated", "truncated"))
            if terminated or truncated:
                self._finish(agent, terminated)
            elif agent not in self.env.agents:
                name = literal(agent)
                message = f"{name} left env.agents, but was neither terminated nor truncated"
                check = f"{name} in env.agents or terminated[{name}] or truncated[{name}]"
                raise Fault("ENV-7", "agent-vanished", message, check=check)
        agents = self._roll_call()
        _require_data({"observation": frame["observation"]}, agents)  # those that have just joined
        late = [(name, agent) for name in _NAMES for agent in gone if agent in frame[name]]
        self.frame = frame | {"agents": agents} | ({"late": late[0]} if late else {})
        return self.frame

    def reset_source(self, arguments: str, seed: object) -> str:
        return super().reset_source(arguments, seed) + "\nagents = list(env.agents)"

    def step_source(self, before: str) -> str:
        return super().step_source(before) + "\nagents = list(env.agents)"

    def _mask(self, agent: Any) -> Any:
        own = {name: self.frame[name].get(agent) for name in ("observation", "info")}
        return self._mask_in(self.dials[agent], own)

    def choose(self, player: Player) -> Any:
        return {a: player.pick(a, self.dials[a], self._mask(a)) for a in self.frame["agents"]}

    def allows(self, action: Any) -> bool:
        if action.keys() != set(self.frame["agents"]):
            return False
        masks = {agent: self._mask(agent) for agent in action}
        return all(m is None or self.dials[a].allows(action[a], m) for a, m in masks.items())

    def coerce(self, given: Any) -> Any:
        by_name = {str(agent): value for agent, value in dict(given).items()}  # as JSON has them
        if missing := [agent for agent in self.frame["agents"] if str(agent) not in by_name]:
            raise ValueError(f"it has nothing for the agent {missing[0]}")
        return {a: self.dials[a].coerce(by_name[str(a)]) for a in self.frame["agents"]}

    def judge(self, frames: Column) -> Iterator[Fault]:
        columns = {name: frames[name] for name in _NAMES}
        for agent in self.dials:
            yield from self._judge_agent(agent, {name: c[agent] for name, c in columns.items()})
        yield from self._judge_looks(frames)
        late = frames["late"]
        for at, (_, (name, agent)) in zip(late.at[:1], late.values, strict=False):
            message = f"{literal(agent)} finished earlier, but is still given {name}"
            check = f"{literal(agent)} not in {name}"
            yield Fault("ENV-7", "data-for-finished-agent", message, at, soft=True, check=check)


def _require_data(frame: Frame, agents: Sequence[Any]) -> None:
    for name, by_agent in frame.items():
        if not isinstance(by_agent, Mapping):
            message = f"{name} is {show(by_agent)}, not a dict by agent"
            raise Fault(
                "ENV-1", "wrong-type", message, path=(name,), check=f"isinstance({name}, dict)"
            )
        for agent in agents:
            if agent not in by_agent:
                message = f"the live agent {literal(agent)} is given no {name}"
                check = f"{literal(agent)} in {name}"
                raise Fault("ENV-7", "missing-agent", message, path=(name,), check=check)
