"""`VectorEnvNormObs` declares the env's own bounds and dtype for the values that it normalises."""

import sys

import gymnasium as gym
import numpy as np
from tianshou.env import DummyVectorEnv, VectorEnvNormObs


class Walk(gym.Env):
    """Observes its step count, from 10."""

    observation_space = gym.spaces.Box(10, 99, (1,), np.uint8)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.full(1, 10 + self.steps, np.uint8)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


envs = VectorEnvNormObs(DummyVectorEnv([Walk]))
observation, space = envs.reset()[0][0], envs.observation_space[0]
print(f"the observation is {observation!r}, in {space}")

if observation not in space:
    print("DEFECT: it lies outside the declared space")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = """
# `observation_space` is the only declaration that the wrapper has. Gymnasium's normalisers
# declare an unbounded float space.
# """
# workaround = "Use only the shape of the declared space."
# [checks]
# "out-of-bounds" = ["DATA-3 vector-normalize*"]
# "wrong-dtype" = ["DATA-3 vector-normalize*"]
