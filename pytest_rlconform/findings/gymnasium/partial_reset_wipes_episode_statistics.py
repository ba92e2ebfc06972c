"""A partial reset clears the running episodes of every sub-env in the vector
`RecordEpisodeStatistics`. The vector env takes `reset_mask` out of the options before the
wrapper looks for it."""

import sys

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    """Observes its step count, and pays 1 a step."""

    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, length=3):
        self.length = length

    def observe(self):
        return np.full(1, self.steps, np.float32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


envs = gym.wrappers.vector.RecordEpisodeStatistics(gym.vector.SyncVectorEnv([Walk, Walk]))
actions = np.zeros(2, int)
envs.reset()
envs.step(actions)
envs.step(actions)
envs.reset(options={"reset_mask": np.array([True, False])})
length = envs.step(actions)[4]["episode"]["l"][1]
print(f"sub-env 1, which was not reset, reports an episode of length {length}, expected 3")

if length != 3:
    print("DEFECT: returns and lengths are too small")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# The wrapper's `reset` has a branch that clears the masked sub-envs only, and it is never
# reached.
# """
# workaround = "Put the single-env `RecordEpisodeStatistics` on each sub-env."
# [checks]
# "disturbed:episode" = ["RESET-3 vector-*statistics*"]
# "wrong:episode" = ["WRAP-1 vector-statistics-caller/*"]
