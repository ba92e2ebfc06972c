"""`step_wait` does not check that a step is pending. `DummyVecEnv` takes the last actions again, or
raises `AttributeError` if there were none, and `SubprocVecEnv` blocks for ever."""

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


envs = DummyVecEnv([Walk])
envs.reset()
envs.step(np.zeros(1, int))
steps = envs.step_wait()[0].item()
print(f"one step was asked for, and the env has taken {steps:g}")

if steps != 1:
    print("DEFECT: a step was taken that nobody asked for")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# Its docstring says that it waits for the step taken with `step_async`. `SubprocVecEnv` records in
# `waiting` whether there is one, and does not look.
# """
# workaround = "Call `step`, or pair each wait with one `step_async`."
# [checks]
# "unasked:result" = ["ASYNC-5 async-dummy/receive-twice"]
# "raises:AttributeError@step_wait" = ["ASYNC-5 async-dummy/receive-first"]
# "hang" = ["ASYNC-5 async-subproc/receive-first"]
