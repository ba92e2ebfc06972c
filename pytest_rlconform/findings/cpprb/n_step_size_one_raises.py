"""With an `Nstep` size of 1, `add` raises."""

import sys

from cpprb import ReplayBuffer

columns = {"obs": {}, "next_obs": {}, "rew": {}, "done": {}}
n_step = {"size": 1, "gamma": 0.5, "rew": "rew", "next": "next_obs"}
buffer = ReplayBuffer(20, columns, Nstep=n_step)
try:
    buffer.add(obs=[0, 1], next_obs=[1, 2], rew=[1, 1], done=[0, 0])
except ValueError as error:
    print(f"add raised {error!r}")

if buffer.get_stored_size() != 2:
    print("DEFECT: a horizon of one step stores nothing")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "11.0.0"
# basis = "The Nstep page says that 1-step is identical with the ordinary buffer."
# workaround = "Leave out `Nstep`."
# [checks]
# "raises:ValueError@*_roll" = ["END-4 n-step*/horizon-1"]
