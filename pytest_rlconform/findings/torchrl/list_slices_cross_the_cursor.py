"""On a full `LazyStackStorage`, `SliceSampler` joins the newest row to the oldest."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyStackStorage, LazyTensorStorage, ReplayBuffer, SliceSampler

torch.manual_seed(0)
for storage in (LazyTensorStorage, LazyStackStorage):
    sampler = SliceSampler(slice_len=3, traj_key="episode")
    buffer = ReplayBuffer(storage=storage(10), sampler=sampler)
    for steps in torch.arange(14).split(7):
        buffer.extend(TensorDict(step=steps, episode=torch.zeros(7), batch_size=[7]))
    jumps = buffer.sample(300)["step"].view(-1, 3).diff().unique().tolist()
    print(f"{storage.__name__}: from step to step in a slice, {jumps}")
    if jumps != [1]:
        print("DEFECT: a slice crosses the write position")
        sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The sampler takes this storage without complaint. It cuts at the last write position, which only
# tensor storages record.
# """
# workaround = "`LazyTensorStorage`, or write whole episodes."
# [checks]
# "crossed:write-position" = ["RING-3 slices-lazystack/*"]
