"""`state_dict()` of a tensorclass raises if a non-tensor field differs from row to row."""

import sys

import torch
from tensordict import tensorclass


@tensorclass
class Step:
    x: torch.Tensor
    name: str


steps = torch.stack([Step(x=torch.zeros(()), name=name) for name in "ab"])
try:
    print(steps.state_dict())
except AttributeError as error:
    print(f"DEFECT: state_dict raised {error!r}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "tensordict 0.15.7"
# basis = """
# It saves non-tensor fields on purpose, but reads each through `.data`, which a stack of
# different values does not have.
# """
# workaround = "Save with `memmap` or `torch.save`."
# [checks]
# "raises:AttributeError@data" = [
#     "ALIAS-4 *tensorclass/state-dict-text",
#     "CKPT-4 *tensorclass/state-dict-*",
# ]
