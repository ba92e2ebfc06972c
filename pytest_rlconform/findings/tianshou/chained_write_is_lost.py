"""`buffer[index][key] = values` writes to a copy."""

import sys

import numpy as np
from tianshou.data import Batch, ReplayBuffer

buffer = ReplayBuffer(3)
for _ in range(3):
    buffer.add(Batch(obs=0, act=0, rew=0.0, terminated=False, truncated=False))
index = np.array([0, 2])
buffer[index]["rew"] = np.ones(2)
buffer[index].rew[:] = 1
print(f"stored: {buffer.rew.tolist()}, expected [1.0, 0.0, 1.0] or an error")
if not buffer.rew.any():
    print("DEFECT: (intended) both writes are lost")
    sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "silent"
# versions = "2.1.0"
# basis = "Intended: indexing builds a new batch."
# workaround = "`buffer.set_array_at_key(values, key, index)`."
# [checks]
# "lost:write" = ["WRITE-5 *buffer/index-key*"]
