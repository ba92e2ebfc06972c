"""`VecFrameStack.reset` overwrites the observation that the call before it returned."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack


class Walk(gym.Env):
    """Observes its step count, and pays 1 a step."""

    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.full(1, self.steps, np.float32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


envs = VecFrameStack(DummyVecEnv([Walk]), 2)
envs.reset()
envs.step([0])
kept = envs.step([0])[0]
before = kept.tolist()
envs.reset()
print(f"a step returned {before}, which a reset turned into {kept.tolist()}")

if kept.tolist() != before:
    print("DEFECT: an observation changed after it was handed out")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# Steps leave earlier observations alone, and so does the reset of a plain `DummyVecEnv`.
# """
# workaround = "Copy an observation that you keep across a reset."
# [checks]
# "overwritten:observation" = ["ALIAS-1 vec-*stack*/wrapped-reset"]
