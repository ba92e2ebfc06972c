"""An episode that terminates in its last allowed step is reported as truncated alone, so a
learner bootstraps from a terminal state.
"""

import sys

import envpool
import numpy as np


def play(limit):
    pool = envpool.make_gymnasium("CartPole-v1", seed=0, max_episode_steps=limit)
    pool.reset()
    while True:
        _, _, terminated, truncated, info = pool.step(np.ones(1, int))
        if terminated[0] or truncated[0]:
            return int(info["elapsed_step"][0]), bool(terminated[0]), bool(truncated[0])


fall, _, _ = play(500)
_, terminated, truncated = play(fall)
print(f"the pole falls in step {fall}; with that limit, {terminated=} and {truncated=}")
if not terminated:
    print("DEFECT: the termination is lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.2.5"
# basis = """
# The interface presents itself as Gymnasium's, whose `TimeLimit` and vector CartPole set both
# flags. EnvPool keeps one `done`, and derives `terminated = done & ~truncated`.
# """
# workaround = """
# Where it matters, work out from the observation whether a truncated step is terminal.
# """
# [checks]
# "lost:terminated" = ["END-3 cartpole*/both"]
