"""Envs that crash, hang, keep a diary of what is done to them, or break a convention."""

import ctypes
import multiprocessing
import os
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from .zoo.pz_parallel import PearlDivers


class Ladder(gym.Env):
    """Six climbs (2) in a row reach the top."""

    def __init__(self, length=30):
        self.length = length
        self.observation_space, self.action_space = spaces.Discrete(100), spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = self.rung = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        self.rung = self.rung + 1 if action == 2 else 0
        if self.rung == 6:
            self.at_the_top()
        return self.observe(), 0.0, False, self.steps >= self.length, {}

    def observe(self):
        return self.steps

    def at_the_top(self):
        pass


class Segfaults(Ladder):
    def at_the_top(self):
        ctypes.string_at(0)


class Sleeps(Ladder):
    def at_the_top(self):
        time.sleep(3600)


class Raises(Ladder):
    def at_the_top(self):
        raise KeyError("\x1b[2J<b>top</b>\n'''")


class Unbuildable(Ladder):
    def __init__(self):
        raise KeyError("no such level")


class Slow(Ladder):
    def observe(self):
        time.sleep(0.02)
        return self.steps


def _in_a_worker():
    return multiprocessing.current_process().name.startswith("Worker")


class DiffersInAWorker(Ladder):
    def observe(self):
        return self.steps + _in_a_worker()


class HangsInAWorker(Ladder):
    def observe(self):
        time.sleep(3600 * _in_a_worker())
        return self.steps


class SharesItsInfo(Ladder):
    info = None

    def step(self, action):
        self.info = self.info or {"level": 1}
        return *super().step(action)[:4], self.info


class TakesNoOptions(Ladder):
    def reset(self, seed=None):
        return super().reset(seed=seed)


class Vault(gym.Env):
    """Only one sequence of actions opens it, and then the observation leaves its space."""

    code = (7, 1, 8, 2, 8, 1, 4, 5, 9)

    def __init__(self):
        self.observation_space, self.action_space = spaces.Discrete(9), spaces.Discrete(10)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.right = self.steps = 0
        return 0, {}

    def step(self, action):
        self.right = self.right + 1 if action == self.code[self.right] else 0
        self.steps += 1
        return self.right, 0.0, self.right == 9, self.steps == 12, {}


def safecracker(observation):
    return Vault.code[observation]


class Arm(gym.Env):
    """Writes each build and each action to a file, since it runs in other processes."""

    def __init__(self, diary=None, jitter=0.0):
        self.diary, self.jitter = diary, jitter
        self.observation_space = spaces.Dict(
            angle=spaces.Box(-9, 9, (1,), np.float64), sensor=spaces.Box(-9, 9, (1,), np.float64)
        )
        self.action_space = spaces.Box(-1, 1, (1,), np.float32)
        self._write(f"built {os.getpid()}")

    def _write(self, line):
        if self.diary:
            with Path(self.diary).open("a") as file:
                print(line, file=file)

    def _observe(self):
        noise = self.jitter * np.random.default_rng().random()
        return {"angle": np.array([self.angle]), "sensor": np.array([self.angle + noise])}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.angle, self.steps = self.np_random.uniform(-1, 1), 0
        return self._observe(), {}

    def step(self, action):
        self._write(action[0])
        self.angle, self.steps = self.angle + 0.1 * float(action[0]), self.steps + 1
        return self._observe(), -abs(self.angle), False, self.steps == 20, {}


class SeededByAConstant(Arm):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=7)


class SeedZeroIsNoSeed(Arm):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=seed or None)


class SeedsTheGlobalGenerator(Arm):
    def reset(self, *, seed=None, options=None):
        if seed is not None:
            np.random.seed(seed)
        return super().reset(seed=seed)

    def step(self, action):
        return super().step(action * np.random.random())


class CountsOnItsClass(Arm):
    resets = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        CountsOnItsClass.resets += 1
        self.angle = 1 / CountsOnItsClass.resets
        return self._observe(), {}


class Reach(Arm):
    """A goal env, whose reward for a batch of goals is one number."""

    def __init__(self):
        super().__init__()
        keys = ("observation", "achieved_goal", "desired_goal")
        self.observation_space = spaces.Dict(dict.fromkeys(keys, self.observation_space["angle"]))

    def _observe(self):
        here = {key: np.array([self.angle]) for key in ("observation", "achieved_goal")}
        return here | {"desired_goal": np.zeros(1)}

    def compute_reward(self, achieved, desired, info):
        return -np.linalg.norm(achieved - desired)


class KeepsAnOrderInFlight(Arm):
    """Only a reset between steps 8 and 14 finds it on its way."""

    due = 0

    def step(self, action):
        self.due = 6 if self.steps == 7 else max(0, self.due - 1)
        self.angle += self.due == 1
        return super().step(action)


class WearsOut(Arm):
    lifetime = 0

    def step(self, action):
        self.lifetime += 1
        return super().step(action * (self.lifetime < 1500))


class UsesUpItsClassesCoins(Arm):
    """By the time that two instances are compared, the coins are long gone."""

    coins = [1.0, 1.0, 1.0]  # noqa: RUF012

    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward + (self.coins.pop() if self.coins else 0), *rest


class Padded(Raises):
    """Its `mask` says which entries of a list are in use."""

    def __init__(self, used=0):
        super().__init__()
        self.mask = (np.arange(3) < used).astype(np.int8)

    def reset(self, **arguments):
        return super().reset(**arguments)[0], {"mask": self.mask.copy()}

    def step(self, action):
        return *super().step(action)[:4], {"mask": self.mask.copy()}


class ForbidsEverything(Ladder):
    def action_masks(self):
        return np.zeros(3, bool)


class OutgrowsItsStateSpace(PearlDivers):
    state_space = spaces.Discrete(5)

    def reset(self, seed=None, options=None):
        self.turns = 0
        return super().reset(seed, options)

    def step(self, actions):
        self.turns += 1
        return super().step(actions)

    def state(self):
        return self.turns


class SegfaultsWhenRendered(Ladder):
    metadata = {"render_modes": ["ansi"]}  # noqa: RUF012
    render_mode = "ansi"

    def render(self):
        if self.steps == 3:
            ctypes.string_at(0)
        return ""
