"""When an episode ends within a skip, `MaxAndSkipObservation` returns the frames of an earlier
step or episode, or zeros."""

import sys

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    """Observes its step count, and pays 1 a step."""

    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.full(1, self.steps, np.float32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


env = gym.wrappers.MaxAndSkipObservation(Walk(), skip=4)
env.reset()
env.step(0)
env.unwrapped.length = 2
env.reset()
last = env.step(0)[0].item()
print(f"an episode of 2 steps ends with the observation {last}, expected 2.0")

if last != 2:
    print("DEFECT: it is a frame of the episode before")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# It is documented to return the maximum of the last two observations. A truncated episode is
# bootstrapped from this value.
# """
# workaround = "Put `TimeLimit` outside the wrapper, so that no truncation falls within a skip."
# [checks]
# "lost:final-observation" = ["END-1 *-max-and-skip*"]
# "wrong:observation" = ["END-7 *-max-and-skip*", "WRAP-3 *-max-and-skip*"]
# "stale:frame" = ["END-7 *-max-and-skip*", "WRAP-3 *-max-and-skip*"]
# "out-of-bounds" = ["DATA-3 *-max-and-skip*"]
