"""With `ndim=2`, `buffer[info["index"]]` reads and overwrites other rows than were sampled."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

torch.manual_seed(0)
buffer = ReplayBuffer(storage=LazyTensorStorage(9, ndim=2))
buffer.extend(TensorDict(x=torch.arange(9).view(3, 3), batch_size=[3, 3]))
sample, info = buffer.sample(8, return_info=True)
seen, expected = buffer[info["index"]]["x"].tolist(), sample["x"].tolist()
print(f"read at the sample's index: {seen}, expected {expected}")
if seen != expected:
    print("DEFECT: the index addresses other rows than were sampled")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent if in range"
# versions = "0.15.0"
# basis = "Docs are silent; with `ndim=1` the index addresses the sample."
# workaround = "`buffer.storage[index]`, or reverse the index tuple."
# [checks]
# "misaddressed:read" = ["WRITE-3 *-rank2*/read"]
# "stray:write" = ["WRITE-3 *-rank2*/write-rows"]
# "lost:write" = ["WRITE-3 *-rank2*/write-rows"]
