"""`state_dict()` leaves out a non-tensor entry that has a value for each row, and a strict load
does not miss it. The loaded rows keep their old text beside the new numbers.
"""

import sys

import torch
from tensordict import TensorDict


def rows(x, names):
    return torch.stack([TensorDict(x=torch.tensor(x), name=name) for name in names])


loaded = rows(0.0, "xy")
loaded.load_state_dict(rows(1.0, "ab").state_dict(), strict=True)
names = loaded.get("name").tolist()
print(f"loaded x {loaded['x'].tolist()} and the names {names}, expected ['a', 'b']")
if names != ["a", "b"]:
    print("DEFECT: the text is not restored, with no error")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "tensordict 0.15.7"
# basis = """
# A non-tensor entry with one value for all rows is saved and restored, and the docstring names no
# exception for the others.
# """
# workaround = "Save with `memmap` or `torch.save`."
# [checks]
# "wrong-value" = [
#     "CKPT-4 *-stack/state-dict-*",
#     "CKPT-4 lazy-group/state-dict-*",
#     "CKPT-4 *tensorclass/state-dict-equal-text",
# ]
