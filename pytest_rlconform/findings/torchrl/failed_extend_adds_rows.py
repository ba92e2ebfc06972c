"""An `extend` that raises still counts its rows."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(8))
buffer.extend(TensorDict(x=torch.ones(3, 2), batch_size=[3]))
try:
    buffer.extend(TensorDict(x=torch.ones(2, 5), batch_size=[2]))
except RuntimeError as error:
    print(f"after {error!r}: {len(buffer)} rows, expected 3")
    if len(buffer) != 3:
        print("DEFECT: (undocumented) the failed extend added rows")
        sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "loud"
# versions = "0.15.0"
# basis = "Undocumented: atomic writes are not promised."
# workaround = "Check the shapes first."
# [checks]
# "partial:write" = [
#     "WRITE-7 memmap-rank1-td/extend-misshapen",
#     "WRITE-7 memmap-rank2/extend-misshapen",
#     "WRITE-7 preallocated-rank1/extend-misshapen",
#     "WRITE-7 tensor-rank1*/extend-misshapen",
#     "WRITE-7 tensor-rank2-td-slices/extend-misshapen",
#     "WRITE-7 tensor-rank2/extend-misshapen",
# ]
