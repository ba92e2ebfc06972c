"""`VecNormalize` declares the env's own bounds and dtype for the values that it normalises,
unless they are images."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize


class Walk(gym.Env):
    """Observes its step count, from 10."""

    observation_space = gym.spaces.Box(10, 99, (1,), np.int32)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.full(1, 10 + self.steps, np.int32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


envs = VecNormalize(DummyVecEnv([Walk]))
envs.reset()
observation = envs.step([0])[0][0]
print(f"the observation is {observation!r}, in {envs.observation_space}")

if observation not in envs.observation_space:
    print("DEFECT: it lies outside the declared space")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# It does declare the clipping bounds and float32 for images. The rollout and replay buffers take
# their dtype from the space.
# """
# workaround = "Give the env an unbounded float32 space."
# [checks]
# "out-of-bounds" = ["DATA-3 vec-*normalize*/offset"]
# "wrong-dtype" = ["DATA-3 vec-normalize-integers/*"]
