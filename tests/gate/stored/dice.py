"""The env of the stored baseline."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Dice(gym.Env):
    observation_space = spaces.Discrete(6)
    action_space = spaces.Tuple([spaces.Discrete(6), spaces.Box(-1, 1, (1,), np.float32)])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return int(action[0]), float(action[1][0]), True, False, {}
