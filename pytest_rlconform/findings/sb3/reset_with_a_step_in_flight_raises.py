"""`SubprocVecEnv.reset` after `step_async` takes the step's reply for its own, and raises. Every
later reply is one call late."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import SubprocVecEnv


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


envs = SubprocVecEnv([Walk], start_method="fork")
envs.reset()
envs.step_async(np.zeros(1, int))
try:
    envs.reset()
    failure = None
except ValueError as error:
    failure = error
print(f"the reset raised {failure!r}, expected it to cancel the step")

if failure:
    print("DEFECT: the step is not cancelled")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "2.9.2"
# basis = """
# The docstring of `VecEnv.reset` says that work which `step_async` is still doing will be
# cancelled.
# """
# workaround = "Call `step_wait` first."
# [checks]
# "raises:ValueError@reset" = [
#     "ASYNC-1 async-subproc/whole-batch",
#     "ASYNC-8 async-subproc/whole-batch",
# ]
