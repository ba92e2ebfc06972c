"""After `clear`, `ReverseReplayBuffer` goes on from its old sampling position, among rows that are
gone.
"""

import sys

import numpy as np
from cpprb import ReverseReplayBuffer

buffer = ReverseReplayBuffer(10, {"x": {}}, stride=3)
buffer.add(x=np.arange(10))
buffer.sample(1)
buffer.clear()
buffer.add(x=np.arange(100, 105))
sample = buffer.sample(2)["x"].ravel().tolist()
print(f"sampled {sample} from a buffer that holds 100 to 104")
if min(sample) < 100:
    print("DEFECT: a cleared row was sampled")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = "`sample` is documented to sample the stored transitions."
# workaround = "Build a new buffer in place of `clear`."
# [checks]
# "cleared:row" = ["RING-5 reverse-*/cleared-*", "RING-5 reverse-*/mixed"]
