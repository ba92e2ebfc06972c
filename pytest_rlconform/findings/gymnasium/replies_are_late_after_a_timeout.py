"""After `step_wait` has timed out, `AsyncVectorEnv` takes new calls, but the old reply is still in
the pipe. Each later call returns the reply to the one before."""

import multiprocessing
import sys

import gymnasium as gym
import numpy as np

gate = multiprocessing.get_context("fork").Event()


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        gate.wait()
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


envs = gym.vector.AsyncVectorEnv([Walk], shared_memory=False, context="fork")
envs.reset()
envs.step_async(np.zeros(1, int))
try:
    envs.step_wait(timeout=0.01)
except multiprocessing.TimeoutError:
    gate.set()
seen = [envs.step(np.zeros(1, int))[0].item() for _ in range(2)]
envs.close(terminate=True)
print(f"steps 2 and 3 returned the observations of steps {seen}")

if seen != [2, 3]:
    print("DEFECT: every reply is one call late")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# The env guards against overlapping calls, but a timeout lifts the guard with the call still open.
# The docs say only that the wait raises.
# """
# workaround = "Close the env with `terminate=True` after a timeout."
# [checks]
# "late:result" = ["ASYNC-7 async-*/whole-batch"]
