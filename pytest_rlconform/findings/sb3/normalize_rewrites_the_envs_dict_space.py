"""`VecNormalize` replaces the image entries of the wrapped env's own `Dict` space. Every env
that shares that space, such as a later one of the same class, then declares floats for its
bytes."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize


class Walk(gym.Env):
    """Shows its step count as an image."""

    observation_space = gym.spaces.Dict(camera=gym.spaces.Box(0, 255, (4, 4, 3), np.uint8))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return {"camera": np.full((4, 4, 3), self.steps, np.uint8)}

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


VecNormalize(DummyVecEnv([Walk]))
space = Walk().observation_space["camera"]
print(f"a new, unwrapped env declares {space}")

if space.dtype != np.uint8:
    print("DEFECT: wrapping one env changed the space of another")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# A bare image space is replaced, not changed, and `VecTransposeImage` copies a `Dict` space
# first.
# """
# workaround = "Give each env a space of its own, and read it before wrapping."
# [checks]
# "modified:space" = ["ALIAS-5 vec-*normalize*/wrapped-space"]
