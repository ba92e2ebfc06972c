"""`HerReplayBuffer.reset()` keeps its record of episodes, so cleared rows are still sampled, or
sampling raises.
"""

import sys

import numpy as np
from gymnasium import spaces
from stable_baselines3 import HerReplayBuffer


class Rewards:
    def env_method(self, name, achieved, desired, infos, indices):
        return [np.zeros(len(achieved))]


KEYS = ("observation", "achieved_goal", "desired_goal")
space = spaces.Dict({key: spaces.Box(0, 1e3, (1,)) for key in KEYS})
buffer = HerReplayBuffer(20, space, spaces.Discrete(2), Rewards(), goal_selection_strategy="final")


def add_episode(first):
    for step in range(first, first + 3):
        now, later = ({key: np.float32([[at]]) for key in KEYS} for at in (step, step + 1))
        buffer.add(now, later, np.zeros(1), np.zeros(1), np.array([step == first + 2]), [{}])


add_episode(10)
add_episode(20)
buffer.reset()
add_episode(30)
np.random.seed(0)
seen = buffer.sample(200).observations["observation"].unique().tolist()
print(f"sampled after the reset: {seen}, expected [30, 31, 32]")

if min(seen) < 30:
    print("DEFECT: cleared rows are sampled")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = "`reset` is documented to reset the buffer, and `size()` no longer counts those rows."
# workaround = "Build a new buffer."
# [checks]
# "invented:row" = ["RING-5 her-*/targets"]
# "raises:ValueError@_sample_goals" = ["RING-5 her-*/targets"]
