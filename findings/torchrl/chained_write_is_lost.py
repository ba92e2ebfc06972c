"""A chained write goes to a copy and raises nothing. This is how indexing is meant to work."""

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
