"""`MultiStepTransform` holds back views of the caller's tensors, so reusing a batch's memory
changes rows that are stored later.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import MultiStepTransform


def steps(first, count):
    numbers = torch.arange(first, first + count).float().unsqueeze(-1)
    later = {"observation": numbers + 1, "reward": numbers * 0 + 1, "done": numbers < 0}
    return TensorDict({"observation": numbers, "next": later}, [count])


buffer = ReplayBuffer(storage=LazyTensorStorage(20), transform=MultiStepTransform(2, 0.5))
batch = steps(0, 4)
buffer.extend(batch)
batch.update_(steps(4, 4))
buffer.extend(batch)
now = buffer[:]["observation"].ravel().tolist()
print(f"observations {now}, expected 0 to 5")

if now != list(range(6)):
    print("DEFECT: held-back steps follow the caller's memory")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "Without the transform, a tensor storage copies what it is given."
# workaround = "Extend with `batch.clone()`."
# [checks]
# "aliased:row" = ["ALIAS-6 n-step-*/targets"]
