"""The `indexes` and `weights` of a prioritised sample are views that the next one overwrites."""

import sys

import numpy as np
from cpprb import PrioritizedReplayBuffer

buffer = PrioritizedReplayBuffer(8, {"x": {}})
buffer.add(x=0)
first = buffer.sample(16)
before = first["indexes"].tolist()
buffer.add(x=np.arange(1, 8))
buffer.sample(16)
print(f"the first sample's indexes were {before}, and are {first['indexes'].tolist()}")
if first["indexes"].tolist() != before:
    print("DEFECT: `update_priorities` would now address other rows")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = "The docstring names no such reuse, and every other entry of the sample is a copy."
# workaround = "Copy both before sampling again."
# [checks]
# "overwritten:sample" = ["ALIAS-1 *prioritised*/sample"]
