"""`empty()` leaves the steps that `MultiStepTransform` holds back. They enter the emptied
buffer, with windows that run on into the new data.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import MultiStepTransform


def steps(first, count):
    numbers = torch.arange(first, first + count).float().unsqueeze(-1)
    later = {"observation": numbers + 1, "reward": numbers * 0 + 1, "done": numbers < 0}
    return TensorDict({"observation": numbers, "next": later}, [count])


buffer = ReplayBuffer(storage=LazyTensorStorage(20), transform=MultiStepTransform(2, 0.5))
buffer.extend(steps(0, 5))
buffer.empty()
buffer.extend(steps(100, 5))
now, later = (buffer[:][key].ravel().tolist() for key in ("observation", ("next", "observation")))
print(f"observations {now}, next observations {later}")

if min(now) < 100:
    print("DEFECT: steps from before empty() are stored")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "`empty` is documented to empty the buffer, and a row joins two unrelated streams."
# workaround = "Build a new buffer with a new transform."
# [checks]
# "invented:row" = ["RING-5 n-step-*/targets"]
