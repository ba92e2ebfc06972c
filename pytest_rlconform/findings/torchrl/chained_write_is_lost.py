"""`buffer[index][key] = values` writes to a copy. On list and lazy-stack storages, so does
`buffer[key][index] = values`.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(3))
buffer.extend(TensorDict(x=torch.zeros(3), batch_size=[3]))
index = torch.tensor([0, 2])
buffer[index]["x"] = torch.ones(2)
buffer[index].set_("x", torch.ones(2))
print(f"stored: {buffer['x'].tolist()}, expected [1.0, 0.0, 1.0] or an error")
if not buffer["x"].any():
    print("DEFECT: (intended) both writes are lost")
    sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "silent"
# versions = "0.15.0"
# basis = "Intended: indexing may copy."
# workaround = "`buffer.set_at_(key, values, index)`, or `buffer[index] = rows`."
# [checks]
# "lost:write" = [
#     "WRITE-5 lazystack-td/key-index",
#     "WRITE-5 list/*",
#     "WRITE-5 memmap-*/index-key*",
#     "WRITE-5 preallocated-rank1/index-key*",
#     "WRITE-5 tensor-rank1*/index-key*",
#     "WRITE-5 tensor-rank2*/index-key*",
# ]
