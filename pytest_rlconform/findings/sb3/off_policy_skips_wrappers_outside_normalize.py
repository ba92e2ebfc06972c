"""Off-policy algorithms store what `VecNormalize` was given, and skip every wrapper outside it.
With `VecFrameStack` or `VecExtractDictObs` there, collection raises."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize


class Walk(gym.Env):
    """Observes its step count, and pays 1 a step."""

    observation_space = gym.spaces.Box(0, 99, (2,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.full(2, self.steps, np.float32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


model = DQN("MlpPolicy", VecFrameStack(VecNormalize(DummyVecEnv([Walk])), 2), buffer_size=10)
try:
    model.learn(4)
except ValueError as error:
    print(f"DEFECT: the order was accepted, and collection raises: {error}")
    sys.exit(1)
print("collection works")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "2.9.2"
# basis = """
# The wrappers and the algorithm all accept this order when they are built, and the on-policy
# algorithms run on it.
# """
# workaround = "Make `VecNormalize` the outermost wrapper."
# [checks]
# "raises:*" = ["WRAP-4 vec-normalize+*/stored"]
