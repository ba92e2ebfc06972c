"""`GymWrapper` cannot be built for a `MultiBinary` space with more than one dimension."""

import sys

import gymnasium as gym
import numpy as np
from torchrl.envs import GymWrapper


class Walk(gym.Env):
    observation_space = gym.spaces.MultiBinary([2, 3])
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.zeros((2, 3), np.int8), {}

    def step(self, action):
        self.steps += 1
        return np.zeros((2, 3), np.int8), 1.0, False, False, {}


try:
    GymWrapper(Walk())
    failure = None
except TypeError as error:
    failure = error
print(f"building raised {failure!r}")

if failure:
    print("DEFECT: a board of switches cannot be wrapped")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# `Binary` takes a shape of any rank. The conversion passes the space's shape as its `n`.
# """
# workaround = "Declare a `Box(0, 1, shape, np.int8)`."
# [checks]
# "raises:TypeError@*" = ["STEP-1 gym/rank-2"]
