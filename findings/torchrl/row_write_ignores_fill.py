"""On a part-full buffer, `buffer[index]` reads the filled rows, but `buffer[index] = rows`
addresses the whole allocation."""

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
