"""The flat, nested and H5 checkpointers cannot load a full buffer whose write position is 0: into a
used buffer, or with `ndim=2` into any.
"""

import sys
import tempfile

import torch
from tensordict import TensorDict
from torchrl.data import FlatStorageCheckpointer, LazyTensorStorage, ReplayBuffer


def filled(count):
    buffer = ReplayBuffer(storage=LazyTensorStorage(6))
    buffer.storage.checkpointer = FlatStorageCheckpointer()
    step, flag = torch.arange(count), torch.zeros(count, 1, dtype=torch.bool)
    flags = dict.fromkeys(["done", "terminated", "truncated"], flag)
    later = {"x": step + 1, "reward": torch.ones(count, 1), **flags}
    buffer.extend(TensorDict({"x": step, "next": later, **flags}, [count]))
    return buffer


for count in (5, 6):
    with tempfile.TemporaryDirectory() as folder:
        filled(count).dumps(folder)
        try:
            filled(2).loads(folder)
        except RuntimeError as error:
            print(f"DEFECT: loading {count} rows of 6 raised {error!r}")
            sys.exit(1)
    print(f"{count} rows of 6 load")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "Every other write position loads, and the checkpointers name no such limit."
# workaround = "Add one row before saving, or use the default checkpointer."
# [checks]
# "raises:RuntimeError@_roll_inplace" = [
#     "CKPT-1 *-checkpoint-*/fresh-full-files",
#     "CKPT-1 *-checkpoint-*/used-full-files",
#     "CKPT-2 *-checkpoint-*/mixed-files",
# ]
