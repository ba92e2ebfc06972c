"""A partial reset clears the discounted return of every sub-env in the vector `NormalizeReward`,
and forgets which of them are about to take a filler step."""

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


envs = gym.wrappers.vector.NormalizeReward(gym.vector.SyncVectorEnv([Walk, Walk]), gamma=1.0)
envs.reset()
for _ in range(3):
    envs.step(np.zeros(2, int))
envs.reset(options={"reset_mask": np.array([True, False])})
total = envs.accumulated_reward[1]
print(f"sub-env 1, which was not reset, has a running return of {total}, expected 3.0")

if total != 3:
    print("DEFECT: rewards are scaled by the variance of returns that are too small")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# `reset_mask` is documented to reset the chosen sub-envs only. The vector `NormalizeObservation`
# refuses a partial reset, and `RecordEpisodeStatistics` has code to honour it.
# """
# workaround = "Put the single-env `NormalizeReward` on each sub-env."
# [checks]
# "wrong:reward" = ["RESET-3 vector-*scale-*", "WRAP-2 vector-scale-*-caller/uneven"]
