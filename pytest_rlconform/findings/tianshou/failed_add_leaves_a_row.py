"""An `add` that raises still counts its row, half written."""

import sys

import numpy as np
from tianshou.data import Batch, ReplayBuffer


def row(width):
    return Batch(
        obs=np.ones(2), act=0, rew=0.0, terminated=False, truncated=False, obs_next=np.ones(width)
    )


buffer = ReplayBuffer(4)
buffer.add(row(2))
try:
    buffer.add(row(5))
except ValueError as error:
    print(f"after {error!r}: {len(buffer)} rows, expected 1")
    if len(buffer) != 1:
        print("DEFECT: (undocumented) the failed add left a row")
        sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "loud"
# versions = "2.1.0"
# basis = "Undocumented: atomic writes are not promised."
# workaround = "Check the shapes first."
# [checks]
# "partial:write" = ["WRITE-7 *buffer/extend-misshapen"]
