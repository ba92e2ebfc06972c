"""With a horizon of 5 or more, an episode's last rows can have `done` of 2 or more, so `1 -
done` turns the bootstrap negative.
"""

import sys

from cpprb import ReplayBuffer

columns = {"obs": {}, "next_obs": {}, "rew": {}, "done": {}}
n_step = {"size": 5, "gamma": 0.5, "rew": "rew", "next": "next_obs"}
buffer = ReplayBuffer(20, columns, Nstep=n_step)
for step in range(4):
    buffer.add(obs=step, next_obs=step + 1, rew=1, done=step == 3)
buffer.on_episode_end()
done = buffer.get_all_transitions()["done"].ravel().tolist()
print(f"done: {done}, expected [1, 1, 1, 1]")

if max(done) > 1:
    print("DEFECT: an end flag is counted twice")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = "The Nstep page's formula for `done` gives 0 or 1."
# workaround = "Use `done > 0`."
# [checks]
# "wrong:terminated" = ["RET-2 n-step*/short-episodes"]
