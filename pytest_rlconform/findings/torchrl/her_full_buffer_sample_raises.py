"""Once a `HERReplayBuffer` is full, sampling after a further `extend` raises."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import HERReplayBuffer, LazyTensorStorage


def episode(first, count):
    numbers = torch.arange(first, first + count).float().unsqueeze(-1)
    later = {"reward": numbers * 0, "done": numbers == numbers[-1]}
    return TensorDict({"achieved_goal": numbers, "desired_goal": -numbers, "next": later}, [count])


buffer = HERReplayBuffer(
    lambda rows: rows["next", "reward"],
    her_ratio=1.0,
    strategy="final",
    storage=LazyTensorStorage(6),
)
buffer.extend(episode(100, 4))
buffer.extend(episode(200, 4))
buffer.sample(2)
buffer.extend(episode(300, 4))
try:
    buffer.sample(2)
    raised = None
except RuntimeError as error:
    raised = error
print(f"the second sample raised {raised!r}")

if raised:
    print("DEFECT: a full buffer cannot be extended and sampled in turn")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "Its cache key holds the tensor of written indices, which cannot be compared as a whole."
# workaround = "`add` one step at a time."
# [checks]
# "raises:RuntimeError@_get_episode_ends" = ["RING-[34] her-*"]
