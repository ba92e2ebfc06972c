"""With `ndim=2`, `StalenessAwareSampler` uses flat positions as times, and raises."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.data.replay_buffers.samplers import StalenessAwareSampler

buffer = ReplayBuffer(storage=LazyTensorStorage(12, ndim=2), sampler=StalenessAwareSampler())
buffer.extend(TensorDict(policy_version=torch.zeros(3, 4), batch_size=[3, 4]))
try:
    print(f"a sample of shape {buffer.sample(12).shape}")
except IndexError as error:
    print(f"DEFECT: sample raised {error!r}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The sampler names no such limit, and has code that reads versions from such a storage."
# workaround = "Flatten each batch into a storage with `ndim=1`."
# [checks]
# "raises:IndexError@_get_item" = [
#     "CKPT-3 staleness-rank2*",
#     "NEST-4 staleness-rank2*",
#     "RING-5 staleness-rank2*",
#     "RING-8 staleness-rank2*",
#     "SEED-1 staleness-rank2*",
# ]
