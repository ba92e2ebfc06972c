"""In a full `HERReplayBuffer`, the steps between the last episode end and the end of the ring
get goals from the episode before, under the strategies `final` and `episode`.
"""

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
torch.manual_seed(0)
sample = buffer.sample(200)
pairs = torch.cat([sample["achieved_goal"], sample["desired_goal"]], -1).unique(dim=0).tolist()
print(f"steps and their goals: {pairs}")

if any(step // 100 != goal // 100 for step, goal in pairs):
    print("DEFECT: a goal comes from another episode")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The goal is documented to come from the same episode, also when one wraps round the ring.
# """
# workaround = "`strategy=\"future\"`, or a storage that never fills."
# [checks]
# "foreign:goal" = ["RING-[34] her-final/*", "RING-[34] her-episode/*"]
