"""`reset()` refuses while a step is in flight."""

import sys
import time
from functools import partial

import gymnasium
import numpy as np
from gymnasium import spaces
from tianshou.env import SubprocVectorEnv


class Slow(gymnasium.Env):
    observation_space = spaces.Box(0, 1, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, seconds):
        self.seconds = seconds

    def reset(self, *, seed=None, options=None):
        return np.float32([0]), {}

    def step(self, action):
        time.sleep(self.seconds)
        return np.float32([0]), 0.0, False, False, {}


if __name__ == "__main__":
    envs = SubprocVectorEnv([partial(Slow, 0), partial(Slow, 2)], wait_num=1, context="fork")
    try:
        envs.reset()
        envs.step(np.zeros(2, int))
        envs.reset()
        print("reset returned, as expected")
    except AssertionError as error:
        if "stepping now" not in str(error):
            raise
        print(f"reset raised {error!r}, expected it to drain the step")
        print("DEFECT: (intended) the caller must fetch every step before a reset")
        sys.exit(1)
    finally:
        envs.close()

# --- finding ---
# kind = "intended"
# shows = "loud"
# versions = "2.1.0"
# basis = "Intended: an explicit assertion."
# workaround = "Fetch every step first."
# [checks]
# "refused" = ["ASYNC-8 async-s*/in-flight-[13]"]
