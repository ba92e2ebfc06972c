"""PettingZoo turn-based (AEC) envs."""

from typing import ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from . import fault


class _Turns(AECEnv):
    metadata: ClassVar = {"name": "zoo_turns_v0", "render_modes": []}
    render_mode = None

    def __init__(self, players, observation_space, actions):
        super().__init__()
        self.possible_agents = [f"player_{i}" for i in range(players)]
        self.observation_spaces = dict.fromkeys(self.possible_agents, observation_space)
        self.action_spaces = {a: spaces.Discrete(actions) for a in self.possible_agents}
        self.rng = np.random.default_rng()

    def observation_space(self, agent):
        return self.observation_spaces[agent]

    def action_space(self, agent):
        return self.action_spaces[agent]

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {a: {} for a in self.agents}
        self.agent_selection, self._skip_agent_selection = self.agents[0], None
        self._begin()

    def step(self, action):
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        self._play(agent, int(action))
        self._accumulate_rewards()
        self.agent_selection = self._after(agent)
        self._deads_step_first()

    def _after(self, agent):
        return self.agents[(self.agents.index(agent) + 1) % len(self.agents)]


class HotPotato(_Turns):
    """Hold a potato for one to three beats, or reverse play (0); whoever it burns is out."""

    metadata: ClassVar = {"name": "hot_potato_v0", "render_modes": ["ansi"]}

    def __init__(self, render_mode="ansi"):
        super().__init__(4, spaces.Box(0.0, 30.0, (2,), np.float32), 4)
        self.render_mode = render_mode
        self.direction = 1

    def observe(self, agent):
        return np.array([self.beats, len(self.agents)], np.float32)

    def render(self):
        return f"{self.beats} beats, players {self._seating()}"

    def close(self):
        pass

    def _seating(self):
        return sorted(self.agents, reverse=True)

    def _begin(self):
        self.direction = 1
        self._light()

    def _light(self):
        self.beats, self.fuse = 0, int(self.rng.integers(8, 25))

    def _play(self, agent, action):
        if action == 0:
            self.direction = -self.direction
        self.beats += max(1, action)
        self.rewards[agent] = 0.1 * action
        if self.beats >= self.fuse:
            self._burn(agent)
            self._light()

    def _burn(self, agent):
        self.rewards[agent] = -1.0
        for out in self.agents if len(self.agents) == 2 else [agent]:
            self.terminations[out] = True

    def _after(self, agent):
        return self.agents[(self.agents.index(agent) + self.direction) % len(self.agents)]


@fault("state_leak", "contract")
class HotPotatoKeptDirection(HotPotato):
    """The direction of play, which no observation shows, carries into the next game."""

    def _begin(self):
        self._light()


@fault("agents", "contract")
class HotPotatoVanishingWinner(HotPotato):
    """The last dead step clears the table, so the winner leaves without seeing its end."""

    def _burn(self, agent):
        self.rewards[agent], self.terminations[agent] = -1.0, True

    def _was_dead_step(self, action):
        super()._was_dead_step(action)
        if len(self.agents) == 1:
            self.agents = []


@fault("render", "convention")
class HotPotatoReseated(HotPotato):
    """Rendering sorts the list of agents in place, which changes whose turn is next."""

    def _seating(self):
        self.agents.sort(reverse=True)
        return self.agents


class Matchsticks(_Turns):
    """Take one to three matches from one of two heaps; a move masked in the observation raises."""

    def __init__(self):
        heaps, mask = spaces.Box(0, 12, (2,), np.int64), spaces.Box(0, 1, (6,), np.int8)
        super().__init__(2, spaces.Dict(observation=heaps, action_mask=mask), 6)

    def observe(self, agent):
        # As in PettingZoo's board games, only the player on turn has any legal move.
        mask = self._mask() * (agent == self.agent_selection)
        return {"observation": self.heaps.copy(), "action_mask": mask}

    def _begin(self):
        self.heaps = self.rng.integers(6, 13, size=2)

    def _mask(self):
        return (self.heaps[:, None] >= np.arange(1, 4)).ravel().astype(np.int8)

    def _play(self, agent, action):
        heap, count = action // 3, action % 3 + 1
        if count > self.heaps[heap]:
            raise ValueError("not enough matches")
        self.heaps[heap] -= count
        if not self.heaps.any():
            self.rewards = {a: self._payoff(a == agent) for a in self.agents}
            self.terminations = dict.fromkeys(self.agents, True)

    def _payoff(self, won):
        return 1.0 if won else -1.0


@fault("raises", "contract")
class MatchsticksLooseMask(Matchsticks):
    """The mask only asks whether a heap is empty, so near the end it allows moves that raise."""

    def _mask(self):
        return np.repeat(self.heaps > 0, 3).astype(np.int8)


@fault("reward_type", "contract")
class MatchsticksArrayPayoff(Matchsticks):
    """Each player is paid the whole payoff vector at the end, not its own entry."""

    def _payoff(self, won):
        return np.array([1.0, -1.0] if won else [-1.0, 1.0])


class MatchsticksWrapped(wrappers.OrderEnforcingWrapper):
    """PettingZoo's usual wrappers, which refuse most attributes before the first reset."""

    def __init__(self):
        super().__init__(wrappers.AssertOutOfBoundsWrapper(Matchsticks()))


class CardDraft(_Turns):
    """Masks are in info, the first player is drawn by lot, and an even card earns another turn."""

    def __init__(self):
        super().__init__(3, spaces.MultiBinary(10), 10)

    def observe(self, agent):
        return self.table.copy()

    def _begin(self):
        self.table, self.values = np.ones(10, np.int8), self.rng.random(10)
        self.agent_selection = self.agents[self.rng.integers(3)]
        self._publish()

    def _publish(self):
        self.infos = {a: {"action_mask": self.table.copy()} for a in self.agents}

    def _play(self, agent, action):
        if not self.table[action]:
            raise ValueError("that card is gone")
        self.table[action], self.again = 0, action % 2 == 0
        self.rewards[agent] = self.values[action]
        self.truncations = dict.fromkeys(self.agents, bool(self.table.sum() <= 2))
        self._publish()

    def _after(self, agent):
        return agent if self.again else super()._after(agent)
