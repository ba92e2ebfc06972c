"""`AsyncEnvPool` resets every sub-env when it is asked to reset some. In a `TransformedEnv`, the
end of one sub-env's episode restarts all the others."""

import sys

import gymnasium as gym
import numpy as np
from torchrl.envs import AsyncEnvPool, GymWrapper, StepCounter, TransformedEnv


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length):
        self.length = length

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, self.steps >= self.length, False, {}


pool = AsyncEnvPool([lambda: GymWrapper(Walk(2)), lambda: GymWrapper(Walk(50))])
rollout = TransformedEnv(pool, StepCounter()).rollout(4, break_when_any_done=False)
pool.shutdown()
steps = rollout["next", "observation"][1].flatten().tolist()
print(f"the sub-env whose episode goes on took the steps {steps}, expected [1, 2, 3, 4]")

if steps != [1, 2, 3, 4]:
    print("DEFECT: an episode is cut off with no end flag")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# Its docstring says that it should work in a `TransformedEnv`. `SerialEnv` and `ParallelEnv` heed
# the mask.
# """
# workaround = "Put the transforms inside the pool, and call `step_and_maybe_reset`."
# [checks]
# "restarted:observation" = ["RESET-2 pool-*/episode-end-wrapped", "RESET-2 pool-*/partial-reset-*"]
