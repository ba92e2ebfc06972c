"""With `ndim=2`, `TensorDictReplayBuffer` stores some batches and then fails to fit its "index"
entry to them. `ReplayBuffer` takes the same batches."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer, TensorDictReplayBuffer

late = []
for call, shape in [("extend", [2, 1]), ("add", [2]), ("extend", [2, 2, 3])]:
    for buffer_class in (ReplayBuffer, TensorDictReplayBuffer):
        buffer = buffer_class(storage=LazyTensorStorage(24, ndim=2))
        case, outcome = f"{buffer_class.__name__}.{call} of {shape}", "no error"
        try:
            getattr(buffer, call)(TensorDict(x=torch.ones(shape), batch_size=shape))
        except RuntimeError as error:
            outcome = repr(error)
            if len(buffer):
                late.append(case)
        print(f"{case}: {len(buffer)} rows, {outcome}; expected rows or an error, not both")

if late:
    print(f"DEFECT: raised after storing: {late}")
    sys.exit(1)
