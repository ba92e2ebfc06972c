"""With `span=i`, a slice at an episode's end can have as few as `i + 1` steps."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer, SliceSampler

torch.manual_seed(0)
sampler = SliceSampler(slice_len=6, traj_key="episode", span=1)
buffer = ReplayBuffer(storage=LazyTensorStorage(20), sampler=sampler)
buffer.extend(TensorDict(episode=torch.zeros(10), batch_size=[10]))
lengths = sorted({len(buffer.sample(6)) for _ in range(100)})
print(f"slices have lengths {lengths}, expected 5 and 6")
if lengths[0] < 5:
    print("DEFECT: slices are shorter than `slice_len - span`")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The docstring promises at least `slice_len - i` steps, which holds at the start of an episode.
# """
# workaround = "`span=(i, slice_len - 1 - i)`."
# [checks]
# "wrong-length:slice" = ["RING-6 slices-span-1/*"]
