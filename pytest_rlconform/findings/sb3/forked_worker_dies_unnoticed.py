"""With `start_method="fork"`, `SubprocVecEnv.step` waits for ever once a sub-env other than the
first has raised. Earlier workers have inherited its end of the pipe, and keep that open."""

import multiprocessing
import os
import threading

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import SubprocVecEnv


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
            raise RuntimeError("the simulator failed")
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


envs = SubprocVecEnv([lambda: Walk(False), lambda: Walk(True)], start_method="fork")
envs.reset()
thread = threading.Thread(target=lambda: envs.step(np.zeros(2, int)), daemon=True)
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
# versions = "2.9.2"
# basis = "Under the other start methods, the same step raises `EOFError` at once."
# workaround = "Leave the start method at its default."
# [checks]
# "worker-died:ProbeFault" = ["LIFE-5 subproc/under-fork"]
