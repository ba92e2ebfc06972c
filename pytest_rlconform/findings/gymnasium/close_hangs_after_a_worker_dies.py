"""After the process of a sub-env other than the first has died in a step, `AsyncVectorEnv.close`
waits for ever for replies that the step has already read."""

import multiprocessing
import os
import threading

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, fails):
        self.fails = fails

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        if self.fails:
            os._exit(1)
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


envs = gym.vector.AsyncVectorEnv([lambda: Walk(False), lambda: Walk(True)], context="fork")
envs.reset()
try:
    envs.step(np.zeros(2, int))
except EOFError:
    print("the step raised EOFError")
thread = threading.Thread(target=envs.close, daemon=True)
thread.start()
thread.join(3)
print(f"still closing after 3 s: {thread.is_alive()}")

if thread.is_alive():
    print("DEFECT: a `finally` that closes the env never ends", flush=True)
    for worker in multiprocessing.active_children():
        worker.kill()
    os._exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "1.4.0"
# basis = """
# After an exception in the same sub-env, `close` returns. Here the env still counts the step as
# pending, and nothing is left that could answer.
# """
# workaround = "`close(terminate=True)`."
# [checks]
# "hang" = ["LIFE-2 shared/after-death-of-last"]
