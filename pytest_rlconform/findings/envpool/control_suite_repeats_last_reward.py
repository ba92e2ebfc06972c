"""In the control suite's tasks, the step that only resets a sub-env repeats the last episode's
final reward.
"""

import sys

import envpool
import numpy as np

pool = envpool.make_gymnasium("CartpoleBalance-v1", max_episode_steps=2)
pool.reset()
for _ in range(3):
    _, reward, _, _, info = pool.step(np.zeros((1, *pool.action_space.shape)))
    print(f"step {info['elapsed_step'][0]} has the reward {reward[0]:.4f}")
if reward[0]:
    print("DEFECT: the reset is rewarded")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.2.5"
# basis = """
# The docs say that this step returns `reward = 0`. `ControlReset` sets the discount and leaves
# the reward, which is uninitialised in the first reset.
# """
# workaround = "Zero the reward where `elapsed_step` is 0."
# [checks]
# "wrong-filler" = ["STEP-1 control-suite*/filler"]
