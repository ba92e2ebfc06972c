"""After `loads` or `load_state_dict` on a full buffer, a slice joins the newest row to the oldest,
until the next write.
"""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ReplayBuffer, SliceSampler


def make():
    sampler = SliceSampler(slice_len=3, traj_key="episode")
    return ReplayBuffer(storage=LazyTensorStorage(10), sampler=sampler)


def jumps(buffer):
    return buffer.sample(300)["step"].view(-1, 3).diff().unique().tolist()


torch.manual_seed(0)
source, restored = make(), make()
for steps in torch.arange(14).split(7):
    source.extend(TensorDict(step=steps, episode=torch.zeros(7), batch_size=[7]))
restored.load_state_dict(source.state_dict())
seen = jumps(restored)
print(f"from step to step in a slice: {jumps(source)} in the source, {seen} once restored")
if seen != [1]:
    print("DEFECT: the write position was not restored")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The source never samples such a slice. The storage's last write position, by which the sampler
# cuts, is not in the checkpoint.
# """
# workaround = "Write once before sampling, or pickle the buffer."
# [checks]
# "crossed:write-position" = [
#     "CKPT-2 prioritised-slices-*/mixed-priorities-*",
#     "CKPT-6 *slices*/continued-wrapped-*",
#     "CKPT-6 sequences-*/continued-wrapped-*",
# ]
