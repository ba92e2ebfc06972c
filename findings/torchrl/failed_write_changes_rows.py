"""An indexed write that raises keeps what it wrote before the error. Atomic writes are not
promised."""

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
