"""`load_state_dict` gives back empty groups in place of non-tensor entries."""

import sys

import torch
from tensordict import NonTensorStack, TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer

source, restored = (ReplayBuffer(storage=LazyTensorStorage(4)) for _ in range(2))
source.extend(TensorDict(x=torch.arange(2), name=NonTensorStack("a", "b"), batch_size=[2]))
restored.load_state_dict(source.state_dict())
name = restored[1]["name"]
print(f"the source has {source[1]['name']!r}, and the restored buffer {name!r}")
if not isinstance(name, str):
    print("DEFECT: the text is lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The buffer stores and samples the entry, and a pickle keeps it."
# workaround = "Pickle the buffer, or use `dumps` on a `LazyTensorStorage`."
# [checks]
# "wrong:observation" = [
#     "CKPT-4 tensor-rank?/text-state",
#     "CKPT-4 list/text-state",
#     "CKPT-4 lazystack-td/text-state",
#     "CKPT-4 memmap-*/text-state",
# ]
