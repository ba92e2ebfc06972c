"""A storage built on a list keeps the very tensors that it is given, so changing them changes its
rows.
"""

import sys

import torch
from torchrl.data import ListStorage, ReplayBuffer

buffer, row = ReplayBuffer(storage=ListStorage(4)), torch.ones(2)
buffer.add(row)
row.zero_()
print(f"stored {buffer[0].tolist()}, added [1.0, 1.0]")
if not buffer[0].any():
    print("DEFECT: (intended) the stored row changed")
    sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "silent"
# versions = "0.15.0"
# basis = "Intended: a `ListStorage` is a list of objects of any kind."
# workaround = "Clone before adding, or use a tensor storage."
# [checks]
# "shared:memory" = ["ALIAS-6 list/*", "ALIAS-6 lazystack-td/*", "ALIAS-6 compressed/*"]
