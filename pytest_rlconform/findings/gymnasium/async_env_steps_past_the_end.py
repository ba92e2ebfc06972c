"""With autoreset disabled, `AsyncVectorEnv` steps a sub-env whose episode has ended, where
`SyncVectorEnv` refuses."""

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


def refuses(envs):
    envs.reset()
    envs.step(np.zeros(1, int))
    try:
        envs.step(np.zeros(1, int))
    except AssertionError:
        return True
    finally:
        envs.close()
    return False


in_process = refuses(gym.vector.SyncVectorEnv([Walk], autoreset_mode="Disabled"))
in_worker = refuses(gym.vector.AsyncVectorEnv([Walk], autoreset_mode="Disabled", context="fork"))
print(f"refused in-process: {in_process}, in a worker: {in_worker}")

if in_process != in_worker:
    print("DEFECT: a forgotten reset goes unnoticed")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = "The worker has the same assertion, but in this mode never sets the flag that it tests."
# workaround = "Reset by `reset_mask` after every end."
# [checks]
# "allowed" = ["LIFE-6 shared-caller*", "LIFE-6 pipe-caller*"]
