"""A storage with `ndim=2` refuses an unbatched step only after it has counted it, and then
cannot be read. A collector with `extend_buffer=False` makes this call."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, TensorDictReplayBuffer

buffer = TensorDictReplayBuffer(storage=LazyTensorStorage(8, ndim=2))
try:
    buffer.add(TensorDict(x=torch.ones(3)))
except (RuntimeError, ValueError) as error:
    print(f"after {error!r}: {len(buffer)} rows, expected 0")
    if len(buffer):
        print("DEFECT: the refusal comes after the write")
        sys.exit(1)
