"""Adding several steps to an n-step buffer writes partial sums into the caller's float32 reward
array.
"""

import sys

import numpy as np
from cpprb import ReplayBuffer

columns = {"obs": {}, "next_obs": {}, "rew": {}, "done": {}}
n_step = {"size": 3, "gamma": 0.5, "rew": "rew", "next": "next_obs"}
buffer = ReplayBuffer(20, columns, Nstep=n_step)
rewards = np.ones(6, np.float32)
buffer.add(obs=np.arange(6), next_obs=np.arange(1, 7), rew=rewards, done=np.zeros(6))
print(f"the caller's rewards after add: {rewards.tolist()}, expected all 1")

if (rewards != 1).any():
    print("DEFECT: add changed its argument")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = "`add` is not documented as in-place, and the code copies the rewards on its other path."
# workaround = "Pass a copy."
# [checks]
# "modified:argument" = ["ALIAS-3 n-step*/targets"]
