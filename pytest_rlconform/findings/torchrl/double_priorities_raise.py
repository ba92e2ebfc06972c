"""A prioritised buffer with `dtype=torch.float64` raises on its first write."""

import sys

import torch
from torchrl.data import LazyTensorStorage, PrioritizedReplayBuffer

storage = LazyTensorStorage(4)
buffer = PrioritizedReplayBuffer(alpha=0.7, beta=0.5, dtype=torch.float64, storage=storage)
try:
    buffer.extend(torch.ones(2, dtype=torch.float64))
except RuntimeError as error:
    print(f"DEFECT: extend raised {error!r}")
    sys.exit(1)
print("the rows are stored")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# The sampler builds trees of that type on request, and then gives them its default priority in
# single precision.
# """
# workaround = "Keep the default `dtype`."
# [checks]
# "raises:RuntimeError@update_priority" = [
#     "ALIAS-3 prioritised-double*",
#     "ALIAS-4 prioritised-double*",
#     "CKPT-1 prioritised-double*",
#     "CKPT-2 prioritised-double*",
#     "NEST-4 prioritised-double*",
#     "PRIO-1 prioritised-double*",
#     "PRIO-2 prioritised-double*",
#     "PRIO-3 prioritised-double*",
#     "PRIO-4 prioritised-double*",
#     "PRIO-5 prioritised-double*",
# ]
