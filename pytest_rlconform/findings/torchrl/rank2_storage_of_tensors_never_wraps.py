"""With `ndim=2`, a lazy storage of plain tensors, or of a pytree, counts their features into its
capacity. It raises where it should wrap round.
"""

import sys

import torch
from torchrl.data import LazyTensorStorage, ReplayBuffer

buffer = ReplayBuffer(storage=LazyTensorStorage(12, ndim=2))
try:
    for _ in range(3):
        buffer.extend(torch.ones(3, 2, 5))
        print(f"{len(buffer)} rows, in a capacity of {buffer.storage.max_size}; expected 12")
except IndexError as error:
    print(f"DEFECT: a write to the full buffer raised {error!r}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# The storages are documented to take tensors and pytrees, and `ndim` names no limit. A tensordict
# of the same data wraps round.
# """
# workaround = "Put the tensors in a `TensorDict`."
# [checks]
# "raises:IndexError@set_tensor" = ["ALIAS-3 pytree-*rank2/*-extend", "RING-1 pytree-*rank2/*"]
# "blank:row" = ["RING-1 pytree-*rank2/add-capacity-2"]
