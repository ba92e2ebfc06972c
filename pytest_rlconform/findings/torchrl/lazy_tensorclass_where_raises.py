"""`where` on lazy stacks of tensorclasses gives a result that raises when it is unbound."""

import sys

import torch
from tensordict import lazy_stack, tensorclass


@tensorclass
class Step:
    x: torch.Tensor


first, second = (lazy_stack([Step(x=torch.tensor(x)) for x in xs]) for xs in [(1, 2), (3, 4)])
mask = torch.tensor([True, False])
dense = first.contiguous().where(mask, second.contiguous())
print(f"dense: {[row.x.item() for row in dense.unbind(0)]}")
try:
    print(f"lazy: {[row.x.item() for row in first.where(mask, second).unbind(0)]}")
except RuntimeError as error:
    print(f"DEFECT: unbind raised {error!r}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "tensordict 0.15.7"
# basis = """
# The same calls work on dense stacks of the class, and on lazy stacks of tensordicts. The
# result's rows are wrapped in the class twice, which trips an internal type check.
# """
# workaround = "Make both stacks `contiguous()` first."
# [checks]
# "raises:RuntimeError@_from_tensordict" = [
#     "NEST-5 lazy-tensorclass/where-*",
#     "NEST-8 lazy-tensorclass/where",
# ]
