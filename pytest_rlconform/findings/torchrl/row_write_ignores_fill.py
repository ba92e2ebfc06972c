"""On a part-full buffer, `buffer[-1] = row` and `buffer[-2:] = rows` go to the last allocated
slots. With `ndim=2`, writing back rows just read raises.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(6))
buffer.extend(TensorDict(x=torch.tensor([1, 2, 3]), batch_size=[3]))
buffer[-1] = TensorDict(x=torch.tensor(9))
seen = buffer["x"].tolist()
print(f"after a write at -1: {seen}, expected [1, 2, 9]")

lanes = ReplayBuffer(storage=LazyTensorStorage(12, ndim=2))
lanes.extend(TensorDict(x=torch.ones(2, 3), batch_size=[2, 3]))
index, failure = torch.tensor([1, 0]), None
rows = lanes[index]
try:
    lanes[index] = rows
except RuntimeError as error:
    failure = error
print(f"writing back rows just read, with ndim=2: {failure!r}, expected no error")

if seen == [1, 2, 3] or failure:
    print("DEFECT: a write and a read with one index address different rows")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent; loud with `ndim=2`"
# versions = "0.15.0"
# basis = "Docs are silent; a read at the same index counts filled rows only."
# workaround = "Use non-negative indices; with `ndim=2`, wait until the buffer is full."
# [checks]
# "lost:write" = [
#     "WRITE-1 *-rank1*/negative",
#     "WRITE-1 *-rank1*/slice",
#     "WRITE-1 *-rank1*/tuple",
# ]
# "fill-dependent:write" = ["WRITE-4 *-rank2*/rows"]
