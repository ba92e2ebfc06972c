"""With `ndim=2`, a sample's index is (time, env), but `buffer[index]` takes (env, time)."""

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
