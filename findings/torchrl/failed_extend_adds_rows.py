"""An `extend` that raises still counts its rows, so unwritten memory can be sampled. Atomic
writes are not promised."""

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
