"""With `ndim=2`, a buffer reads as (env, time), but `set_at_` and `update_` write as
(time, env)."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(4, ndim=2))
buffer.extend(TensorDict(x=torch.zeros(2, 2, dtype=torch.int64), batch_size=[2, 2]))

buffer.set_at_("x", torch.tensor([[7, 8]]), slice(0, 1))
row = buffer[0:1]["x"].tolist()
print(f"buffer[0:1] after set_at_ there: {row}, expected [[7, 8]]")

buffer.update_({"x": torch.tensor([[1, 2], [3, 4]])})
column = buffer["x"].tolist()
print(f"the column after update_: {column}, expected [[1, 2], [3, 4]]")

if row == [[7, 0]] or column == [[1, 3], [2, 4]]:
    print("DEFECT: the values land transposed")
    sys.exit(1)
