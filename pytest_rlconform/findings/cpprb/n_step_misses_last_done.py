"""An n-step row whose last step is the terminal one has `done` unset, so its target bootstraps
from the terminal state.
"""

import sys

from cpprb import ReplayBuffer

columns = {"obs": {}, "next_obs": {}, "rew": {}, "done": {}}
n_step = {"size": 3, "gamma": 0.5, "rew": "rew", "next": "next_obs"}
buffer = ReplayBuffer(20, columns, Nstep=n_step)
for step in range(4):
    buffer.add(obs=step, next_obs=step + 1, rew=1, done=step == 3)
buffer.on_episode_end()
done = buffer.get_all_transitions()["done"].ravel().tolist()
print(f"done: {done}, expected [0, 1, 1, 1]")

if not done[1]:
    print("DEFECT: the window that ends with the episode is not done")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = """
# The Nstep page gives `done` as one minus the product of `1 - d` over all N steps; the code leaves
# out the last.
# """
# workaround = """
# Store the flag in a second column that is listed under `next`, and combine it with `done`.
# """
# [checks]
# "unset:terminated" = ["RET-2 n-step*"]
