"""Off-policy algorithms recover a final observation by undoing its normalisation, which cannot
undo `clip_obs`. Every other observation is stored as the env gave it."""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize


class Walk(gym.Env):
    """Observes its step count, but 90 at the end."""

    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=4):
        self.length = length

    def observe(self):
        return np.full(1, 90 if self.steps == 4 else self.steps, np.float32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


model = DQN("MlpPolicy", VecNormalize(DummyVecEnv([Walk])), buffer_size=10)
stored = model.learn(4).replay_buffer.next_observations[3].item()
print(f"the episode's last observation is stored as {stored}, expected 90.0")

if abs(stored - 90) > 0.1:
    print("DEFECT: a truncated episode is bootstrapped from a wrong observation")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# `_store_transition` says that it stores the unnormalised observation. Final observations never
# enter the statistics, so they are the likeliest to be clipped.
# """
# workaround = "Pass a very large `clip_obs`."
# [checks]
# "diverged:observation" = ["END-4 dqn-*/collected-clips"]
# "wrong:next_observation" = ["WRAP-4 vec-normalize-options/stored"]
