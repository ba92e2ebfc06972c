"""`SliceSamplerWithoutReplacement` raises when a batch happens to draw only short episodes, though
longer ones are stored.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer, SliceSamplerWithoutReplacement

sampler = SliceSamplerWithoutReplacement(slice_len=3, traj_key="episode", shuffle=False)
buffer = ReplayBuffer(storage=LazyTensorStorage(10), sampler=sampler)
buffer.extend(TensorDict(episode=torch.tensor([0, 0, 0, 1, 2, 2, 2]), batch_size=[7]))
try:
    for _ in range(2):
        print(f"a slice of episodes {buffer.sample(3)['episode'].tolist()}")
except RuntimeError as error:
    print(f"DEFECT: the short episode was not skipped: {error!r}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# With `strict_length=True`, short trajectories are documented to be filtered out, as
# `SliceSampler` does.
# """
# workaround = "`strict_length=False`, or store no short episodes."
# [checks]
# "raises:RuntimeError@_sample_slices" = [
#     "RING-6 epoch-slices-*-strict/*",
#     "RING-5 epoch-slices-*-strict/mixed",
# ]
