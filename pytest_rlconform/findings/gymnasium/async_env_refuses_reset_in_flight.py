"""`AsyncVectorEnv.reset` refuses between `step_async` and `step_wait`."""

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
        return np.float32([self.steps]), 1.0, False, False, {}


envs = gym.vector.AsyncVectorEnv([Walk], context="fork")
envs.reset()
envs.step_async(np.zeros(1, int))
try:
    envs.reset()
    refusal = None
except gym.error.AlreadyPendingCallError as error:
    refusal = error
envs.close(terminate=True)
print(f"the reset raised {refusal!r}")

if refusal:
    print("DEFECT: (intended) the caller must wait for the step before a reset")
    sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "loud"
# versions = "1.4.0"
# basis = "Intended: an explicit check."
# workaround = "Call `step_wait` first."
# [checks]
# "refused" = ["ASYNC-8 async-*/whole-batch"]
