"""`add` of a step with too few dimensions for the storage raises after counting the row. The buffer
cannot be read afterwards.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, TensorDictReplayBuffer

buffer = TensorDictReplayBuffer(storage=LazyTensorStorage(8, ndim=2))
try:
    buffer.add(TensorDict(x=torch.ones(3)))
except (RuntimeError, ValueError) as error:
    print(f"after {error!r}: {len(buffer)} rows, expected 0")
    if len(buffer):
        print("DEFECT: the refusal comes after the write")
        sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The setup is the caller's mistake; the defect is the late refusal. Docs are silent."
# workaround = "`ndim=1` for an unbatched env."
# [checks]
# "raises:IndexError@_raise_index_error" = ["COLL-7 single-plain/step-rank[23]-*"]
