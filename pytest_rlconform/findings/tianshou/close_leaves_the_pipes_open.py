"""Closing a `SubprocVectorEnv` or `ShmemVectorEnv` leaves a socket open for each worker, for as
long as the object is held."""

import sys

import gymnasium as gym
import numpy as np
from tianshou.env import SubprocVectorEnv


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


envs = SubprocVectorEnv([Walk, Walk], context="fork")
envs.close()
left = sum(not worker.parent_remote.closed for worker in envs.workers)
print(f"{left} connections are open after closing, expected 0")

if left:
    print("DEFECT: a search that keeps its closed envs runs out of descriptors")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = """
# The worker closes its end on the same command, and a closed env refuses every call, so the other
# end has no use.
# """
# workaround = "Drop every reference to a closed env."
# [checks]
# "left:connections" = ["LIFE-3 subproc/connections", "LIFE-3 shmem*/connections"]
