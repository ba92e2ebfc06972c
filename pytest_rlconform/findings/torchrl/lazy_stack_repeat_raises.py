"""`repeat` raises on a lazy stack with one batch dimension."""

import sys

import torch
from tensordict import TensorDict, lazy_stack

stack = lazy_stack([TensorDict(x=torch.tensor(value)) for value in (1, 2)])
print(f"dense: {stack.contiguous().repeat(2)['x'].tolist()}")
try:
    print(f"lazy: {stack.repeat(2)['x'].tolist()}")
except TypeError as error:
    print(f"DEFECT: repeat raised {error!r}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "tensordict 0.15.7"
# basis = """
# The lazy stack implements `repeat`, and calls it on each member with the other dimensions'
# counts, of which there are none.
# """
# workaround = "`torch.cat([stack] * count)`."
# [checks]
# "raises:TypeError@rep" = ["NEST-5 lazy-*/repeat-*", "NEST-8 lazy-*/repeat"]
