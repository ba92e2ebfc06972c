"""`GymWrapper` cannot be built on a vector env whose observation bounds exclude zero. It fills
the final observations of running episodes with zeros, and then checks them against those
bounds."""

import sys

import gymnasium as gym
import numpy as np
from torchrl.envs import GymWrapper


class Walk(gym.Env):
    """Observes its step count, from 10."""

    observation_space = gym.spaces.Box(10, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.full(1, 10 + self.steps, np.float32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


try:
    GymWrapper(gym.vector.SyncVectorEnv([Walk, Walk], autoreset_mode="SameStep"))
except AssertionError as error:
    print(f"DEFECT: a valid env is rejected: {str(error)[:60]}")
    sys.exit(1)
print("the env is accepted")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# Every observation of the env lies in its space, and `GymWrapper` takes the same env unbatched.
# """
# workaround = "Widen the bounds to include zero."
# [checks]
# "raises:AssertionError@check_env_specs" = ["DATA-3 gym-vector-*/offset"]
