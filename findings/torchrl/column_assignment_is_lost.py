"""`buffer[key] = values` rebinds the key in a temporary tensordict, unless the buffer is a full,
one-dimensional tensor storage."""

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
