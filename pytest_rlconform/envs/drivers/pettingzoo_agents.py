"""What PettingZoo's two APIs share: a space and a dial for each agent."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..columns import Column
from ..dials import Dial
from ..faults import Fault
from ..frozen import Path
from ..source import literal
from .driver import Driver, Frame
from .scalars import judge_flags, judge_infos, judge_rewards
from .spaces import dial_for, judge_space, require_space


class AgentsDriver(Driver):
    library = "pettingzoo"
    imports = ("import gymnasium",)
    is_over = "not env.agents"
    has_agents = True
    has_state = False
    conventions = (
        (
            "new-space-each-time",
            "all(env.action_space(a) is env.action_space(a) and "
            "env.observation_space(a) is env.observation_space(a) for a in env.agents)",
            "action_space or observation_space makes a new space on each call, so seeding it "
            "does nothing",
        ),
        ("no-possible-agents", "hasattr(env, 'possible_agents')", "possible_agents is missing"),
    )

    def declare(self) -> None:
        self.dials: dict[Any, Dial] = {}
        self.observation_spaces: dict[Any, Any] = {}
        self.finished: set[Any] = set()

    def reset(self, seed: int | None, **options: Any) -> Frame:
        result = self.env.reset(**options) if seed is None else self.env.reset(seed=seed, **options)
        self.finished = set()
        if not getattr(self.env, "agents", None):
            raise Fault("ENV-7", "no-agents", "there is no agent after reset", check="env.agents")
        return self._began(self._first_frame(result))

    def reset_with_options(self, seed: int | None) -> Frame:
        return self.reset(seed, options=self._lend("options", {}))

    def _first_frame(self, result: Any) -> Frame:
        raise NotImplementedError

    def _roll_call(self) -> list[Any]:
        """The live agents, once each is known to be entitled to be there."""
        agents = list(self.env.agents)
        for agent in agents:
            if agent in self.finished:
                name = literal(agent)
                message = f"{name} has finished, but is in env.agents"
                raise Fault(
                    "ENV-7", "finished-agent-stays", message, check=f"{name} not in env.agents"
                )
            if agent not in self.dials:
                name = literal(agent)
                if agent not in getattr(self.env, "possible_agents", agents):
                    message = f"{name} is in env.agents, but not in possible_agents"
                    check = "set(env.agents) <= set(env.possible_agents)"
                    raise Fault("ENV-7", "impossible-agent", message, check=check)
                self.observation_spaces[agent] = require_space(
                    self.env.observation_space(agent), f"env.observation_space({name})"
                )
                space = require_space(self.env.action_space(agent), f"env.action_space({name})")
                self.dials[agent] = dial_for(space)
        if len(set(agents)) < len(agents):
            check = "len(set(env.agents)) == len(env.agents)"
            raise Fault("ENV-7", "doubled-agent", f"env.agents is {agents}", check=check)
        self.over = not agents
        self.ends["episodes"] += self.over
        return agents

    def _finish(self, agent: Any, terminated: Any) -> None:
        self.finished.add(agent)
        self.ends["terminations" if terminated else "truncations"] += 1

    def look(self, _: None) -> Frame:
        with suppress(NotImplementedError):
            if hasattr(self.env, "state_space"):
                self.has_state = True
                state = self.env.state()
                return {"state": state}
        self.has_state = False
        return {}

    def look_source(self) -> str:
        return "state = env.state()" if self.has_state else "pass"

    def _judge_looks(self, frames: Column) -> Iterator[Fault]:
        if frames["state"].values:
            yield from judge_space(frames["state"], self.env.state_space, "env.state_space")
        for agent, space in self.observation_spaces.items():
            code = f"env.observation_space({literal(agent)})"
            yield from judge_space(frames["views"][agent], space, code)

    def _judge_agent(self, agent: Any, columns: dict[str, Column]) -> Iterator[Fault]:
        code = f"env.observation_space({literal(agent)})"
        yield from judge_space(columns["observation"], self.observation_spaces[agent], code)
        yield from self._judge_reward(agent, columns["reward"])
        yield from judge_flags(columns["terminated"])
        yield from judge_flags(columns["truncated"])
        yield from judge_infos(columns["info"])

    def _judge_reward(self, agent: Any, rewards: Column) -> Iterator[Fault]:
        if declared := getattr(self.env.unwrapped, "reward_space", None):
            code = f"env.unwrapped.reward_space({literal(agent)})"
            if callable(declared):
                return judge_rewards(rewards, space=declared(agent), code=code)
            return judge_rewards(rewards, space=declared, code="env.unwrapped.reward_space")
        return judge_rewards(rewards, ((), (1,)))  # PettingZoo's own test allows both

    def label(self, path: Path) -> str:
        return super().label(tuple(key for key in path if key not in self.dials))
