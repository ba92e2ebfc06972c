"""With `ndim=2`, `set_at_` and `update_` write as (time, env), while the buffer reads as (env,
time).
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(4, ndim=2))
buffer.extend(TensorDict(x=torch.zeros(2, 2, dtype=torch.int64), batch_size=[2, 2]))

buffer.set_at_("x", torch.tensor([[7, 8]]), slice(0, 1))
row = buffer[0:1]["x"].tolist()
print(f"buffer[0:1] after set_at_ there: {row}, expected [[7, 8]]")

buffer.update_({"x": torch.tensor([[1, 2], [3, 4]])})
column = buffer["x"].tolist()
print(f"the column after update_: {column}, expected [[1, 2], [3, 4]]")

if row == [[7, 0]] or column == [[1, 3], [2, 4]]:
    print("DEFECT: the values land transposed")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent if the shapes fit"
# versions = "0.15.0"
# basis = "The docstring says \"indices in the replay buffer\" and names no axis order."
# workaround = "Transpose the index and the values. A sample's index needs no change."
# [checks]
# "lost:write" = [
#     "WRITE-2 *-rank2*/int",
#     "WRITE-2 *-rank2*/list",
#     "WRITE-2 *-rank2*/array",
#     "WRITE-2 *-rank2*/mask",
#     "WRITE-2 *-rank2*/tuple",
# ]
# "stray:write" = ["WRITE-2 *-rank2*/negative", "WRITE-2 *-rank2*/slice"]
# "fill-dependent:write" = ["WRITE-4 *-rank2*/key", "WRITE-4 *-rank2*/update-column"]
