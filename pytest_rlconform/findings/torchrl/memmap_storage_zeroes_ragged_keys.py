"""`LazyMemmapStorage` returns zeros for a key that only some members of a lazy stack have."""

import sys

import torch
from tensordict import TensorDict, lazy_stack
from torchrl.data import LazyMemmapStorage, LazyTensorStorage, ReplayBuffer

for storage in (LazyTensorStorage, LazyMemmapStorage):
    plain = TensorDict(x=torch.ones(2), batch_size=[2])
    team = lazy_stack([plain, plain.clone().set("own", torch.ones(2))], 1)
    buffer = ReplayBuffer(storage=storage(4))
    buffer.extend(TensorDict(agents=team, batch_size=[2]))
    own = buffer[:]["agents"][:, 1]["own"].tolist()
    print(f"{storage.__name__} holds {own}, expected [1.0, 1.0]")
    if own != [1, 1]:
        print("DEFECT: the second agent's own key is lost")
        sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The storage makes room for the key and raises nothing, and `LazyTensorStorage` keeps it. A write
# selects only the keys that all members share.
# """
# workaround = "`LazyTensorStorage`, or give each agent a group of its own."
# [checks]
# "blank:observation" = ["NEST-7 memmap-*/*-keys"]
