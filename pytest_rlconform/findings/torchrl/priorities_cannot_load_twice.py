"""A prioritised buffer that has loaded a checkpoint raises when it loads another."""

import sys
import tempfile

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, PrioritizedReplayBuffer

source, restored = (
    PrioritizedReplayBuffer(alpha=0.7, beta=0.5, storage=LazyTensorStorage(8)) for _ in range(2)
)
source.extend(TensorDict(x=torch.arange(4), batch_size=[4]))
with tempfile.TemporaryDirectory() as folder:
    source.dumps(folder)
    restored.loads(folder)
    try:
        restored.loads(folder)
    except AttributeError as error:
        print(f"DEFECT: the second load raised {error!r}")
        sys.exit(1)
print("both loads worked")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# `loads` asks only for matching components. The first load leaves the highest priority a float,
# and the second treats it as a tensor.
# """
# workaround = "Load into a new buffer, or use `load_state_dict`."
# [checks]
# "raises:AttributeError@<lambda>" = [
#     "CKPT-1 prioritised-*/twice-files",
#     "CKPT-2 prioritised-*/mixed-files",
# ]
