"""With `max_priority_within_buffer`, a write to the slot of the highest priority erases that
maximum and does not look for the next. New rows then get priority 1, and `dumps` raises.
"""

import sys
import tempfile

import torch
from torchrl.data import LazyTensorStorage, PrioritizedSampler, ReplayBuffer

torch.manual_seed(0)
sampler = PrioritizedSampler(4, alpha=1.0, beta=1.0, max_priority_within_buffer=True)
buffer = ReplayBuffer(storage=LazyTensorStorage(4), sampler=sampler, generator=torch.Generator())
buffer.extend(torch.arange(4))
buffer.update_priority(torch.arange(4), torch.tensor([100.0, 1.0, 1.0, 100.0]))
buffer.add(torch.tensor(4))
with tempfile.TemporaryDirectory() as folder:
    try:
        buffer.dumps(folder)
    except TypeError as error:
        print(f"dumps raised {error!r}")
buffer.add(torch.tensor(5))
counts = buffer.sample(3_000).bincount(minlength=6).tolist()
print(f"row 3, of priority 100, is drawn {counts[3]} times, and the new row {counts[5]} times")
if counts[5] < counts[3] / 2:
    print("DEFECT: the new row lacks the highest priority in the buffer")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent; loud in `dumps`"
# versions = "0.15.0"
# basis = "The option is documented to track the highest priority within the buffer."
# workaround = "Leave the option off, or call `update_priority` after each write."
# [checks]
# "wrong:frequency" = ["PRIO-2 prioritised-within-*/overwritten-*"]
# "wrong:weight" = ["PRIO-3 prioritised-within-*/mixed", "CKPT-2 prioritised-within-*/mixed-*"]
# "raises:TypeError@unflatten" = [
#     "ALIAS-4 prioritised-within-*/priorities-files",
#     "CKPT-3 prioritised-within-*/files",
# ]
