"""A vector env's `reset` removes `reset_mask` from the caller's options. Used again, the same
options reset every sub-env."""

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


envs = gym.vector.SyncVectorEnv([Walk, Walk])
options = {"reset_mask": np.array([True, False])}
envs.reset()
envs.step(np.zeros(2, int))
envs.reset(options=options)
steps = envs.reset(options=options)[0].ravel().tolist()
print(f"the options are now {options}, and the sub-envs at steps {steps}, expected [0, 1]")

if steps != [0, 1]:
    print("DEFECT: a sub-env outside the mask was reset")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# The docs do not say that `options` is changed, and the library's own vector wrappers look for the
# mask in it after the call.
# """
# workaround = "Pass a new dict each time."
# [checks]
# "modified:argument" = ["ALIAS-3 */reset-mask"]
