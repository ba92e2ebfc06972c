"""`DummyVecEnv.step` takes more actions than it has sub-envs, and drops the rest."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


envs = DummyVecEnv([Walk, Walk])
envs.reset()
try:
    envs.step(np.zeros(3, int))
    accepted = True
except ValueError:
    accepted = False
print(f"two sub-envs took three actions: {accepted}")

if accepted:
    print("DEFECT: a batch made for another env goes unnoticed")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = "`SubprocVecEnv` raises `ValueError` for the same call."
# workaround = "Check the length against `num_envs`."
# [checks]
# "accepted" = ["LIFE-1 dummy*/too-many", "LIFE-1 make-vec-env/too-many"]
