"""If a sub-env raises an exception that cannot be pickled, `AsyncVectorEnv.step` waits for it for
ever."""

import multiprocessing
import os
import threading

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        if action:
            raise RuntimeError("the simulator failed", threading.Lock())
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


envs = gym.vector.AsyncVectorEnv([Walk], context="fork")
envs.reset()
thread = threading.Thread(target=lambda: envs.step(np.ones(1, int)), daemon=True)
thread.start()
thread.join(3)
print(f"still stepping after 3 s: {thread.is_alive()}")

if thread.is_alive():
    print("DEFECT: the error never reaches the caller", flush=True)
    for worker in multiprocessing.active_children():
        worker.kill()
    os._exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "1.4.0"
# basis = """
# The worker has reported its failure by pipe and ended. The env then waits with no time limit on a
# queue that dropped the exception.
# """
# workaround = "Catch such exceptions in the env, and raise their text."
# [checks]
# "hang" = ["LIFE-5 shared/unpicklable-error"]
