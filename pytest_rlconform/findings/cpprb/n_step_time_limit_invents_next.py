"""When an episode ends without `done`, its last n-step rows are stored as bootstrappable, with a
next observation that nothing wrote.
"""

import sys

from cpprb import ReplayBuffer

columns = {"obs": {}, "next_obs": {}, "rew": {}, "done": {}}
n_step = {"size": 3, "gamma": 0.5, "rew": "rew", "next": "next_obs"}
buffer = ReplayBuffer(20, columns, Nstep=n_step)
for step in range(20, 24):
    buffer.add(obs=step, next_obs=step + 1, rew=1, done=False)
buffer.on_episode_end()
later = buffer.get_all_transitions()["next_obs"].ravel().tolist()
print(f"next_obs: {later}, expected [23, 24, 24, 24]")

if later != [23, 24, 24, 24]:
    print("DEFECT: rows hold a next observation that never was")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = """
# `on_episode_end` is documented for episodes that end at a length with no `done` flag set.
# """
# workaround = "Set `done` at a time limit too, at the price of not bootstrapping there."
# [checks]
# "wrong:next_observation" = ["RET-2 n-step*/truncations"]
