"""Off-policy algorithms put the normalised final observation into an array of the env's dtype
before they undo the normalisation. For integers, that rounds it."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize


class Walk(gym.Env):
    """Observes 100 for each step taken."""

    observation_space = gym.spaces.Box(0, 999, (1,), np.int32)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=4):
        self.length = length

    def observe(self):
        return np.full(1, 100 * self.steps, np.int32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


model = DQN("MlpPolicy", VecNormalize(DummyVecEnv([Walk])), buffer_size=10)
stored = model.learn(4).replay_buffer.next_observations[3].item()
print(f"the episode's last observation is stored as {stored}, expected 400")

if abs(stored - 400) > 1:
    print("DEFECT: a truncated episode is bootstrapped from a wrong observation")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# `_store_transition` says that it stores the unnormalised observation, and for dicts it undoes
# the normalisation first.
# """
# workaround = "Give the env a float32 space."
# [checks]
# "wrong:next_observation" = ["WRAP-4 vec-normalize-integers/stored"]
