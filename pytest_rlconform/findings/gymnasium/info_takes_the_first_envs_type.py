"""A vector env holds each info key in an array of the type that the first sub-env reports. After an
int, the others' floats are cut to ints, and a None raises."""

import sys

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, cost):
        self.cost = cost

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {"cost": self.cost}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {"cost": self.cost}


envs = gym.vector.SyncVectorEnv([lambda: Walk(0), lambda: Walk(0.75)])
costs = envs.reset()[1]["cost"].tolist()
print(f"the costs are {costs}, expected [0, 0.75]")

if costs != [0, 0.75]:
    print("DEFECT: a value is lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# With the sub-envs in the other order, every value arrives. The docs ask for no common type.
# """
# workaround = "Report one type for each key, and leave a key out instead of reporting None."
# [checks]
# "wrong:info" = ["NEST-3 */info-int-then-float*"]
# "wrong-value" = ["NEST-3 info-list/*"]
# "raises:TypeError@_add_info" = ["NEST-2 */info-number-then-none"]
