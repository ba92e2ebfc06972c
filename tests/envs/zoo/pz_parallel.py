"""PettingZoo parallel envs."""

from typing import ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from . import fault


class _Parallel(ParallelEnv):
    metadata: ClassVar = {"name": "zoo_parallel_v0", "render_modes": []}
    render_mode = None

    def __init__(self, observation_spaces, action_spaces):
        self.possible_agents = list(action_spaces)
        self.observation_spaces, self.action_spaces = observation_spaces, action_spaces
        self.rng = np.random.default_rng()

    def observation_space(self, agent):
        return self.observation_spaces[agent]

    def action_space(self, agent):
        return self.action_spaces[agent]

    def reset(self, seed=None, options=None):
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        self.agents, self.tick = list(self.possible_agents), 0
        self._begin()
        return {a: self._observe(a) for a in self.agents}, {a: self._info(a) for a in self.agents}

    def _info(self, agent):
        return {}

    def _report(self, rewards, finished, out_of_time):
        """Report on the agents in `rewards`, and keep those that go on."""
        self.agents = [a for a in rewards if a not in finished and not out_of_time]
        return (
            {a: self._observe(a) for a in rewards},
            rewards,
            {a: a in finished for a in rewards},
            dict.fromkeys(rewards, out_of_time),
            {a: self._info(a) for a in rewards},
        )


class PearlDivers(_Parallel):
    """Divers rest (0) or search a bed (1, 2), and leave one by one as their air runs out."""

    def __init__(self):
        names = ["ama", "bao", "cai", "dee"]
        super().__init__(
            {a: spaces.Box(0.0, 1.0, (2,), np.float32) for a in names},
            {a: spaces.Discrete(3) for a in names},
        )

    def step(self, actions):
        rewards, searched = dict.fromkeys(self.agents, 0.0), set()
        for agent in self._order():
            bed = self._choice(actions, agent)
            self.air[agent] = max(0.0, self.air[agent] - (0.03 if bed else 0.005))
            if bed and bed not in searched:
                searched.add(bed)
                rewards[agent] = self.rng.random()
        self.tick += 1
        return self._report(rewards, [a for a in rewards if not self.air[a]], self.tick >= 80)

    def _begin(self):
        self.air = {a: self.rng.uniform(0.6, 1.0) for a in self.agents}

    def _order(self):
        return self.agents

    def _choice(self, actions, agent):
        return int(actions[agent])

    def _others_air(self, agent):
        others = [self.air[a] for a in self.agents if a != agent]
        return sum(others) / max(1, len(others))

    def _observe(self, agent):
        return np.array([self.air[agent], self._others_air(agent)], np.float32)


@fault("agents", "contract")
class PearlDiversUnpaid(PearlDivers):
    """Rewards are filtered by who is still diving, so a diver gets none on its last step."""

    def step(self, actions):
        obs, rewards, *rest = super().step(actions)
        return obs, {a: rewards[a] for a in self.agents}, *rest


@fault("hash_seed", "contract")
class PearlDiversSetOrder(PearlDivers):
    """A contested bed goes to whichever name comes first in a set."""

    def _order(self):
        return set(self.agents)


@fault("nonfinite", "contract")
class PearlDiversAlone(PearlDivers):
    """The mean over the other divers is NaN for the last one left."""

    def _others_air(self, agent):
        others = [self.air[a] for a in self.agents if a != agent]
        with np.errstate(invalid="ignore"):
            return np.sum(others) / len(others)


@fault("argument_changed", "convention")
class PearlDiversOverruled(PearlDivers):
    """A diver low on air is made to rest by writing into the caller's action dict."""

    def _choice(self, actions, agent):
        if self.air[agent] < 0.05:
            actions[agent] = 0
        return super()._choice(actions, agent)


class NightMarket(_Parallel):
    """Stalls with different spaces set prices; one opens late and one closes early."""

    def __init__(self):
        sizes = {"tea": 1, "noodles": 2, "lanterns": 3}
        super().__init__(
            {a: spaces.Box(0.0, 1.0, (n,), np.float32) for a, n in sizes.items()},
            {a: spaces.Box(0.0, 1.0, (n,), np.float32) for a, n in sizes.items()},
        )

    def step(self, actions):
        rewards = {}
        for agent in self.agents:
            price = float(actions[agent][0])
            rewards[agent] = price * (1 - price) * self.crowd
        self.crowd = self._crowd()
        self.tick += 1
        if self.tick == self.dusk:
            rewards["lanterns"] = 0.0
        return self._report(rewards, ["tea"] if self.tick == 45 else [], self.tick >= 60)

    def _begin(self):
        self.agents.remove("lanterns")
        self.dusk, self.crowd = int(self.rng.integers(20, 40)), self._crowd()

    def _crowd(self):
        return self.rng.random()

    def _observe(self, agent):
        return np.full(self.observation_spaces[agent].shape, self.crowd, np.float32)


@fault("agents", "contract")
class NightMarketBlindNewcomer(NightMarket):
    """Only those who acted are observed, so the late stall must act with no observation."""

    def step(self, actions):
        obs, *rest = super().step(actions)
        return {a: obs[a] for a in obs if a in actions}, *rest


@fault("shared_state", "contract")
class NightMarketOneCrowd(NightMarket):
    """The generator lives on the class, so a second instance reseeds and drains it."""

    def _begin(self):
        NightMarketOneCrowd.crowds = self.rng
        super()._begin()

    def _crowd(self):
        return self.crowds.random()


class Junction(_Parallel):
    """Cars with tuple ids pick a lane; a lane masked in the observation raises."""

    def __init__(self):
        cars = [("car", 0), ("car", 1)]
        super().__init__(
            {
                a: spaces.Dict(observation=spaces.Discrete(4), action_mask=spaces.MultiBinary(4))
                for a in cars
            },
            {a: spaces.Discrete(4) for a in cars},
        )

    def step(self, actions):
        if any(actions[a] == self.closed[a] for a in self.agents):
            raise ValueError("that lane is closed")
        clash = len({int(actions[a]) for a in self.agents}) == 1
        self._begin()
        self.tick += 1
        return self._report(dict.fromkeys(self.agents, -int(clash)), [], self.tick >= 25)

    def _begin(self):
        self.closed = {a: int(self.rng.integers(4)) for a in self.agents}

    def _mask(self, agent):
        return (np.arange(4) != self.closed[agent]).astype(np.int8)

    def _observe(self, agent):
        return {"observation": self.closed[agent], "action_mask": self._mask(agent)}


class JunctionInfoMask(Junction):
    """The same, with each car's mask in its info."""

    def __init__(self):
        super().__init__()
        self.observation_spaces = {a: spaces.Discrete(4) for a in self.possible_agents}

    def _observe(self, agent):
        return self.closed[agent]

    def _info(self, agent):
        return {"action_mask": self._mask(agent)}
