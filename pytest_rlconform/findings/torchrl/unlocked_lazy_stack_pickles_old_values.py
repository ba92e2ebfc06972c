"""A consolidated lazy stack that is unlocked and changed is pickled with the values that it had
before, so another process gets those.
"""

import pickle
import sys

import torch
from tensordict import TensorDict, lazy_stack

stack = lazy_stack([TensorDict(x=torch.zeros(())) for _ in range(2)]).consolidate(metadata=True)
stack.unlock_()
stack["x"] = torch.ones(2)
received = pickle.loads(pickle.dumps(stack))
print(f"sent {stack['x'].tolist()}, received {received['x'].tolist()}")
if not torch.equal(received["x"], stack["x"]):
    print("DEFECT: the pickle holds the values from before the change")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "tensordict 0.15.7"
# basis = """
# A dense tensordict drops its consolidated state when it is unlocked, "to prevent silent errors".
# The lazy stack's own `_propagate_unlock` lacks those lines.
# """
# workaround = "`clone()` the stack before changing it, in place of `unlock_()`."
# [checks]
# "stale:sent" = ["DATA-5 lazy-*/*packed-unlock"]
