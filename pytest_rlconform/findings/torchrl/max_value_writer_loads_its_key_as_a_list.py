"""After `loads`, a `TensorDictMaxValueWriter` with a nested `rank_key`, such as its default, raises
on each write.
"""

import sys
import tempfile

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, TensorDictMaxValueWriter, TensorDictReplayBuffer

source, restored = (
    TensorDictReplayBuffer(storage=LazyTensorStorage(4), writer=TensorDictMaxValueWriter())
    for _ in range(2)
)
rows = TensorDict({"next": {"reward": torch.arange(2.0)}}, [2])
source.extend(rows.clone())
with tempfile.TemporaryDirectory() as folder:
    source.dumps(folder)
    restored.loads(folder)
try:
    restored.extend(rows.clone())
except KeyError as error:
    print(f"DEFECT: extend raised {error!r}")
    sys.exit(1)
print("writing goes on")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The writer saves its key, and JSON turns the tuple into a list. A flat key works."
# workaround = "Rank by a key at the root."
# [checks]
# "raises:KeyError@get" = [
#     "ALIAS-4 max-value-nested/files",
#     "CKPT-2 max-value-nested/*-files",
#     "CKPT-4 max-value-nested/*-files",
# ]
