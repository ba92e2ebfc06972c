"""With `ignore_obs_next=True`, `HERReplayBuffer` gives rows a new goal, and computes their
reward for the old one.
"""

import sys

import numpy as np
from tianshou.data import Batch, HERReplayBuffer

buffer = HERReplayBuffer(
    10, lambda achieved, desired: desired[:, 0], 5, np.inf, ignore_obs_next=True
)
for step in range(5):
    obs = {"observation": [step], "achieved_goal": [step], "desired_goal": [99]}
    buffer.add(Batch(obs=obs, act=0, rew=99.0, terminated=step == 4, truncated=False))
batch, _ = buffer.sample(0)
goals = batch.obs.desired_goal[:, 0]
print(f"the reward is the goal. Goals: {goals.tolist()}, rewards: {batch.rew.tolist()}")

if (batch.rew != goals).any():
    print("DEFECT: the rewards are those of the old goal")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = """
# The code has a branch for this layout, which reads the goals before it writes the new ones.
# """
# workaround = "Store next observations."
# [checks]
# "wrong:reward" = ["* her-ignore-obs-next/*"]
