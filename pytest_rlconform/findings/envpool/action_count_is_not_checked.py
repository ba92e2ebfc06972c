"""A step with more actions than sub-envs drops the rest without a word, and one with fewer
aborts the process.
"""

import sys

import envpool
import numpy as np

pool = envpool.make_gymnasium("CartPole-v1", num_envs=4)
pool.reset()
try:
    observation = pool.step(np.zeros(5, int))[0]
except (RuntimeError, ValueError) as error:
    print(f"refused: {error}")
else:
    print(f"5 actions gave {len(observation)} observations")
    print("DEFECT: the wrong number of actions is accepted")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.2.5"
# basis = """
# The docs require `len(action) == len(env_id)`. `_check_action` raises for a wrong dtype or
# shape, but skips the first dimension.
# """
# workaround = "Check the length before each step."
# [checks]
# "accepted" = ["LIFE-1 cartpole*/too-many"]
# "crash" = ["LIFE-1 cartpole*/too-few"]
