"""Adding single steps through `MultiStepTransform` raises on `TensorDictReplayBuffer` and its
prioritised subclass.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, TensorDictReplayBuffer
from torchrl.envs import MultiStepTransform


def steps(first, count):
    numbers = torch.arange(first, first + count).float().unsqueeze(-1)
    later = {"observation": numbers + 1, "reward": numbers * 0 + 1, "done": numbers < 0}
    return TensorDict({"observation": numbers, "next": later}, [count])


buffer = TensorDictReplayBuffer(storage=LazyTensorStorage(20), transform=MultiStepTransform(2, 0.5))
try:
    for step in steps(0, 6):
        buffer.add(step)
except RuntimeError as error:
    print(f"add raised {error!r}")
print(f"{len(buffer)} rows stored, expected 4")

if len(buffer) != 4:
    print("DEFECT: single steps cannot be added")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# `ReplayBuffer.add` gives the step a time dimension for this transform; the subclass overrides it
# without.
# """
# workaround = "`buffer.extend(step.unsqueeze(0))`."
# [checks]
# "raises:RuntimeError@_expand_ellipsis" = ["RET-1 n-step-tensordict-*/one-by-one"]
