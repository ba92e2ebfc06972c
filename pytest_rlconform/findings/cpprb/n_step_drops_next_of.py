"""With both `Nstep` and `next_of`, the next observations are accepted and never stored."""

import sys

from cpprb import ReplayBuffer

n_step = {"size": 2, "rew": "rew", "next": "next_obs"}
buffer = ReplayBuffer(20, {"obs": {}, "rew": {}, "done": {}}, next_of="obs", Nstep=n_step)
for step in range(4):
    buffer.add(obs=step, next_obs=step + 1, rew=1, done=False)
keys = sorted(buffer.sample(1))
print(f"a sample has the keys {keys}")

if "next_obs" not in keys:
    print("DEFECT: the next observation is gone")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = "`NstepBuffer` says that `next_of` falls back to usual storing."
# workaround = "Declare `next_obs` as a column, without `next_of`."
# [checks]
# "missing-key" = ["* n-step*next-of/*"]
