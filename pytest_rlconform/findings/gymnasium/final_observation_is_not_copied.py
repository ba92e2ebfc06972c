"""Under same-step autoreset, `final_obs` is the env's own object. If the env reuses its array, the
reset overwrites it, also with `copy=True`."""

import sys

import gymnasium as gym
import numpy as np


class Reusing(gym.Env):
    observation_space = gym.spaces.Box(0, 9, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self):
        self.array = np.zeros(1, np.float32)

    def reset(self, *, seed=None, options=None):
        self.array[0] = 0
        return self.array, {}

    def step(self, action):
        self.array[0] = 7
        return self.array, 1.0, True, False, {}


envs = gym.vector.SyncVectorEnv([Reusing], autoreset_mode="SameStep")
envs.reset()
last = envs.step(np.zeros(1, int))[4]["final_obs"][0].item()
print(f"the last observation is {last}, expected 7.0")

if last != 7:
    print("DEFECT: (intended) it is the next episode's first")
    sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# Gymnasium's `check_env` says that an env must return new observation data on every call.
# """
# workaround = "Return a copy from the env."
# [checks]
# "overwritten:observation" = ["ALIAS-2 *-same-step*"]
