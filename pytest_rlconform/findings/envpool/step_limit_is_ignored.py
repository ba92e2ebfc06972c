"""Some families accept `max_episode_steps` and ignore it: Catch, CliffWalking, Highway and
Jumanji's Maze and Snake.
"""

import sys

import envpool
import numpy as np

ignoring = []
for task in ("Catch-v0", "CliffWalking-v0", "HighwayFast-v0", "Maze-v0", "Snake-v1"):
    pool = envpool.make_gymnasium(task, seed=0, max_episode_steps=2)
    pool.reset()
    elapsed = [int(pool.step(np.ones(1, int))[-1]["elapsed_step"][0]) for _ in range(3)]
    print(f"{task} took the steps {elapsed}, expected [1, 2, 0]")
    if max(elapsed) > 2:
        ignoring.append(task)
if ignoring:
    print(f"DEFECT: {', '.join(ignoring)} ran past the limit")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.2.5"
# basis = """
# The docs list the option for `envpool.make`, and again on the pages of Highway and Jumanji. Each
# env has to apply it itself, and these do not.
# """
# workaround = "Count steps yourself, and reset by `env_id`."
# [checks]
# "limit-ignored" = [
#     "END-3 catch/limit",
#     "END-3 highway/limit",
#     "END-3 maze/limit",
#     "END-7 catch/one-step",
#     "END-7 highway/one-step",
#     "END-7 maze/one-step",
# ]
