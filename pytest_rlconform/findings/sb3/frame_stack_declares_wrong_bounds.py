"""`VecFrameStack` repeats each bound in place, where it lays whole frames end to end. Its bounds
also leave out the zeros that it pads with."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack


class Walk(gym.Env):
    """Observes its step count, and a value with other bounds."""

    observation_space = gym.spaces.Box(np.float32([0, 50]), np.float32([9, 99]))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.float32([self.steps, 60])

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


envs = VecFrameStack(DummyVecEnv([Walk]), 2)
padded, full = envs.reset()[0].copy(), envs.step([0])[0][0]
space = envs.observation_space
print(f"the observations are {padded} and {full}, in a space from {space.low} to {space.high}")

if padded not in space or full not in space:
    print("DEFECT: observations lie outside the declared space")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# Gymnasium's `FrameStackObservation` keeps both its frames and its zero padding within its space.
# """
# workaround = "Set `observation_space` yourself before anything reads its bounds."
# [checks]
# "out-of-bounds" = [
#   "DATA-3 vec-stack-*",
#   "DATA-3 vec-stack/*",
#   "DATA-3 vec-stack+[emt]*",
#   "DATA-3 vec-[emt]*+stack/*",
#   "DATA-3 vec-*+*stack*/uneven",
#   "DATA-3 vec-stack+normalize*/uneven",
# ]
