"""`DummyVectorEnv` returns an env's own dict observations. If the env reuses its arrays, a reset
overwrites the last observation."""

import sys

import gymnasium as gym
import numpy as np
from tianshou.env import DummyVectorEnv


class Reusing(gym.Env):
    observation_space = gym.spaces.Dict(x=gym.spaces.Box(0, 9, (1,)))
    action_space = gym.spaces.Discrete(2)

    def __init__(self):
        self.array = np.zeros(1, np.float32)

    def reset(self, *, seed=None, options=None):
        self.array[0] = 0
        return {"x": self.array}, {}

    def step(self, action):
        self.array[0] = 7
        return {"x": self.array}, 1.0, True, False, {}


envs = DummyVectorEnv([Reusing])
envs.reset()
observations = envs.step(np.zeros(1, int))[0]
envs.reset()
last = observations[0]["x"].item()
print(f"the last observation is {last}, expected 7.0")

if last != 7:
    print("DEFECT: (intended) it is the next episode's first")
    sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "silent"
# versions = "2.1.0"
# basis = """
# Gymnasium's `check_env` says that an env must return new observation data on every call.
# """
# workaround = "Return copies from the env."
# [checks]
# "overwritten:observation" = ["ALIAS-2 dummy/dict"]
