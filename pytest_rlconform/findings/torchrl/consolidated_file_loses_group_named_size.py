"""A nested tensordict under the key "size" is missing when a consolidated file is loaded."""

import sys
import tempfile
from pathlib import Path

import torch
from tensordict import TensorDict

data = TensorDict({"x": torch.ones(2), "size": {"width": torch.ones(2)}}, [2])
with tempfile.TemporaryDirectory() as folder:
    data.consolidate(Path(folder, "data.mmap"))
    keys = sorted(TensorDict.from_consolidated(Path(folder, "data.mmap")).keys())
print(f"loaded the keys {keys}, expected ['size', 'x']")
if "size" not in keys:
    print("DEFECT: the group is lost, with no error")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "tensordict 0.15.7"
# basis = """
# The metadata keeps groups beside its own fields, and the loader discards the field "size" at
# every level. `memmap` warns of the names that it reserves; `consolidate` does not.
# """
# workaround = "Give the group another name."
# [checks]
# "missing-key" = ["CKPT-4 */packed-file-group-named-size"]
