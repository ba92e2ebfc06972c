"""`ShmemVectorEnv` raises a bare `KeyError` when built for float16 or text observations."""

import multiprocessing
import sys

import gymnasium as gym
import numpy as np
from tianshou.env import ShmemVectorEnv


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,), np.float16)
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float16([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float16([self.steps]), 1.0, False, False, {}


multiprocessing.set_start_method("fork", force=True)
try:
    ShmemVectorEnv([Walk]).close()
    failure = None
except KeyError as error:
    failure = error
print(f"building raised {failure!r}")

if failure:
    print("DEFECT: a dtype that the other vector envs take is missing from a table")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "2.1.0"
# basis = """
# Its docstring says that it has exactly the same API as `SubprocVectorEnv`, which takes both.
# """
# workaround = "Use `SubprocVectorEnv`."
# [checks]
# "raises:KeyError@__init__" = ["DATA-1 shmem*/observation-float16", "STEP-1 shmem*/text"]
