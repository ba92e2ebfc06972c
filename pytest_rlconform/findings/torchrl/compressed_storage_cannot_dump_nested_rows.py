"""`dumps` raises on a `CompressedListStorage` whose rows have a nested group, such as `"next"`."""

import sys
import tempfile

import torch
from tensordict import TensorDict
from torchrl.data import CompressedListStorage, ReplayBuffer

for row in ({"x": torch.ones(2)}, {"x": torch.ones(2), "next": {"x": torch.ones(2)}}):
    buffer = ReplayBuffer(storage=CompressedListStorage(4))
    buffer.add(TensorDict(row))
    with tempfile.TemporaryDirectory() as folder:
        try:
            buffer.dumps(folder)
        except TypeError as error:
            print(f"DEFECT: a row with keys {list(row)} raised {error!r}")
            sys.exit(1)
    print(f"a row with keys {list(row)} is saved")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The storage takes and samples such rows, and its checkpointer names no such limit."
# workaround = "Flatten the keys, or use `state_dict`."
# [checks]
# "raises:TypeError@dumps" = [
#     "ALIAS-4 compressed/*files",
#     "CKPT-1 compressed/*files",
#     "CKPT-2 compressed/*files",
#     "CKPT-4 compressed/*files",
# ]
