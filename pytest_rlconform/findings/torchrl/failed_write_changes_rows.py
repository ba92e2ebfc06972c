"""An indexed write that raises keeps what it wrote before the error."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(3))
buffer.extend(TensorDict(x=torch.zeros(3), batch_size=[3]))
try:
    buffer[torch.tensor([0, 99])] = TensorDict(x=torch.ones(2), batch_size=[2])
except (IndexError, RuntimeError) as error:
    print(f"after {error!r}: {buffer['x'].tolist()}, expected zeros")
    if buffer["x"].any():
        print("DEFECT: (undocumented) the failed write changed a row")
        sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "loud"
# versions = "0.15.0"
# basis = "Undocumented: atomic writes are not promised."
# workaround = "Check the index and the shapes first."
# [checks]
# "partial:write" = [
#     "WRITE-7 lazystack-td/rows-out-of-range",
#     "WRITE-7 list/rows-out-of-range",
#     "WRITE-7 memmap-rank1-td/key-out-of-range",
#     "WRITE-7 memmap-rank1-td/rows-misshapen",
#     "WRITE-7 memmap-rank1-td/rows-out-of-range",
#     "WRITE-7 memmap-rank2/key-out-of-range",
#     "WRITE-7 preallocated-rank1/key-out-of-range",
#     "WRITE-7 preallocated-rank1/rows-misshapen",
#     "WRITE-7 preallocated-rank1/rows-out-of-range",
#     "WRITE-7 tensor-rank1*/key-out-of-range",
#     "WRITE-7 tensor-rank1*/rows-misshapen",
#     "WRITE-7 tensor-rank1*/rows-out-of-range",
#     "WRITE-7 tensor-rank2-td-slices/key-out-of-range",
#     "WRITE-7 tensor-rank2/key-out-of-range",
# ]
