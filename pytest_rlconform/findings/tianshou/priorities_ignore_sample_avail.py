"""A prioritised buffer ignores `sample_avail`, and samples rows with too little history for a
stack.
"""

import sys

import numpy as np
from tianshou.data import Batch, PrioritizedReplayBuffer

np.random.seed(0)
buffer = PrioritizedReplayBuffer(8, alpha=1, beta=1, stack_num=3, sample_avail=True)
for step in range(5):
    buffer.add(Batch(obs=step, act=0, rew=0.0, terminated=False, truncated=False))
available, sampled = buffer.sample_indices(0), np.unique(buffer.sample_indices(200))
print(f"available rows {available.tolist()}, sampled rows {sampled.tolist()}")
if set(sampled) != set(available):
    print("DEFECT: rows that are not available were sampled")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = """
# The option is documented to sample only available indices, and the buffer lists only those.
# """
# workaround = "Drop the rows that `sample_indices(0)` lacks."
# [checks]
# "ineligible:row" = ["RING-6 prioritised*-stacks-avail/*"]
