"""With `shared_memory=False`, a reset just after an episode's end leaves the autoreset pending. The
next step resets again, and its action is dropped."""

import sys

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, True, False, {}


envs = gym.vector.AsyncVectorEnv([Walk, Walk], shared_memory=False, context="fork")
actions = np.zeros(2, int)
envs.reset()
envs.step(actions)
envs.reset()
rewards = envs.step(actions)[1].tolist()
envs.close()
print(f"the first step after the reset paid {rewards}, expected [1.0, 1.0]")

if rewards != [1, 1]:
    print("DEFECT: the step was not taken")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# `SyncVectorEnv` clears the flag, and so does the worker, but only in its branch for shared memory.
# """
# workaround = "Leave `shared_memory` on."
# [checks]
# "restarted:observation" = ["RESET-1 pipe*", "RESET-5 pipe*/just-ended"]
