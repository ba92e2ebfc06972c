"""With shared memory, which is the default, `AsyncVectorEnv` decodes `Text` and `OneOf`
observations once, before any env has run, and returns that text and that choice ever after."""

import sys

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    observation_space = gym.spaces.Text(4)
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return f"t{self.steps}", {}

    def step(self, action):
        self.steps += 1
        return f"t{self.steps}", 1.0, False, False, {}


envs = gym.vector.AsyncVectorEnv([Walk], context="fork")
envs.reset()
seen = envs.step(np.zeros(1, int))[0]
envs.close()
print(f"the observation is {seen}, expected ('t1',)")

if seen != ("t1",):
    print("DEFECT: the observation is not the env's")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# Both spaces have functions that create, write and read shared memory. The env calls the reader
# once, which suits only readers that return views.
# """
# workaround = "`shared_memory=False`."
# [checks]
# "garbled:observation" = ["STEP-1 shared*/text"]
# "torn:observation" = ["STEP-1 shared*/text-in-dict"]
# "blank:observation" = ["STEP-1 shared*/one-of"]
