"""`buffer[key] = values` does nothing on a part-full, `ndim=2` or list storage."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ListStorage, ReplayBuffer

lost = []
for name, storage, shape in [
    ("full", LazyTensorStorage(4), [4]),
    ("part-full", LazyTensorStorage(8), [4]),
    ("full, ndim=2", LazyTensorStorage(4, ndim=2), [2, 2]),
    ("list", ListStorage(4), [4]),
]:
    buffer = ReplayBuffer(storage=storage)
    buffer.extend(TensorDict(x=torch.zeros(shape), batch_size=shape))
    buffer["x"] = torch.ones(shape)
    print(f"{name}: {buffer['x'].tolist()}, expected ones")
    if not buffer["x"].any():
        lost.append(name)

if lost:
    print(f"DEFECT: the assignment is lost on {lost}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "Docs are silent; it lands on a full `ndim=1` buffer."
# workaround = "`buffer.set_(key, values)` on a tensor storage."
# [checks]
# "lost:write" = ["WRITE-2 list/assign-column", "WRITE-2 tensor-rank2*/assign-column"]
# "fill-dependent:write" = [
#     "WRITE-4 tensor-rank1*/assign-column",
#     "WRITE-4 preallocated-rank1/assign-column",
# ]
