"""`to_tensordict()` hands the copy the source's own stack of non-tensor entries. Assigning a row
of one then changes the text in the other, beside its unchanged numbers.
"""

import sys

import torch
from tensordict import TensorDict

source = torch.stack([TensorDict(x=torch.zeros(()), name=name) for name in "ab"])
copy = source.to_tensordict()
copy[1] = TensorDict(x=torch.ones(()), name="c")
names = source.get("name").tolist()
print(f"the source has x {source['x'].tolist()} and names {names}, expected ['a', 'b']")
if names != ["a", "b"]:
    print("DEFECT: a write to the copy changed the source")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "tensordict 0.15.7"
# basis = "Its docstring promises a new tensordict \"with copies of the values\"."
# workaround = "`to_tensordict().clone()`."
# [checks]
# "shared-memory" = ["ALIAS-4 */plain-text"]
