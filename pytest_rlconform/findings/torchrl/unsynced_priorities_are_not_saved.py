"""`TensorDictPrioritizedReplayBuffer(sync=False)` leaves its priorities out of `state_dict` and
`dumps`.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, TensorDictPrioritizedReplayBuffer

weights = {}
for sync in (True, False):
    source, restored = (
        TensorDictPrioritizedReplayBuffer(alpha=1, beta=1, storage=LazyTensorStorage(2), sync=sync)
        for _ in range(2)
    )
    source.extend(TensorDict(x=torch.arange(2), batch_size=[2]))
    source.sample(1)
    source.update_priority(torch.arange(2), torch.tensor([1.0, 4.0]))
    restored.load_state_dict(source.state_dict())
    weights[sync] = restored.sample(200)["priority_weight"].unique().tolist()
    print(f"sync={sync}: the restored buffer gives weights {weights[sync]}")
if weights[False] != weights[True]:
    print("DEFECT: the priorities are lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# `sync` is documented only to say when the sampler learns of writes; with `sync=True` priorities
# are saved.
# """
# workaround = "Save `buffer.prioritized_sampler.state_dict()` too, and load it after one sample."
# [checks]
# "wrong:weight" = [
#     "CKPT-1 prioritised-unsynced/priorities-*",
#     "CKPT-1 prioritised-unsynced/twice-*",
#     "CKPT-2 prioritised-unsynced/mixed-priorities-*",
# ]
