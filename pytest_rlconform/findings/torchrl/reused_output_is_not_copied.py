"""An env on its own or in an `AsyncEnvPool` hands on the memory that it was given. If the env
reuses its array, a reset overwrites the last observation."""

import sys

import gymnasium as gym
import numpy as np
from torchrl.envs import GymWrapper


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


env = GymWrapper(Reusing())
stepped, _ = env.step_and_maybe_reset(env.rand_action(env.reset()))
last = stepped["next", "observation"].item()
print(f"the last observation is {last}, expected 7.0")

if last != 7:
    print("DEFECT: (intended) it is the next episode's first")
    sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# Gymnasium's `check_env` says that an env must return new observation data on every call.
# """
# workaround = "Return a copy from the env."
# [checks]
# "overwritten:observation" = [
#     "ALIAS-2 bare/*",
#     "ALIAS-2 gym/*",
#     "ALIAS-2 gym-vector/box",
#     "ALIAS-2 parallel-same-step/*",
#     "ALIAS-2 pool-*",
# ]
