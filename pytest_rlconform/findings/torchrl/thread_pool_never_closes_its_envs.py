"""Closing an `AsyncEnvPool` with the threading backend stops its threads, and closes none of its
envs."""

import sys

import gymnasium as gym
import numpy as np
from torchrl.envs import AsyncEnvPool, GymWrapper

closed = []


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}

    def close(self):
        closed.append(self)


pool = AsyncEnvPool([lambda: GymWrapper(Walk())] * 2, backend="threading")
pool.reset()
pool.close()
print(f"{len(closed)} envs were closed, expected 2")

if len(closed) != 2:
    print("DEFECT: simulators and their files stay open")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The multiprocessing backend closes each env on the same call, as `SerialEnv` does."
# workaround = "Close each of `pool.envs`."
# [checks]
# "left:env" = ["LIFE-3 pool-thread/envs-*"]
