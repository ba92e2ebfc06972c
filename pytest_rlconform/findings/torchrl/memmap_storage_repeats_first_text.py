"""`LazyMemmapStorage` returns the first row's non-tensor entry for every row."""

import sys

import torch
from tensordict import NonTensorStack, TensorDict
from torchrl.data import LazyMemmapStorage, LazyTensorStorage, ReplayBuffer

names = {}
for storage in (LazyTensorStorage, LazyMemmapStorage):
    buffer = ReplayBuffer(storage=storage(4))
    buffer.extend(TensorDict(x=torch.arange(3), name=NonTensorStack(*"abc"), batch_size=[3]))
    names[storage] = [buffer[row]["name"] for row in range(3)]
    print(f"{storage.__name__} holds {names[storage]}")
if names[LazyMemmapStorage] != list("abc"):
    print("DEFECT: later rows lost their text")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The write raises nothing, and `LazyTensorStorage` keeps each row's own."
# workaround = "`LazyTensorStorage`, or encode the text as a tensor."
# [checks]
# "wrong:observation" = ["DATA-2 memmap-*/space-text", "CKPT-4 memmap-*/text-files"]
