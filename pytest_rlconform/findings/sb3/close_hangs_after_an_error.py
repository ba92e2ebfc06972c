"""After a sub-env other than the first has raised or died in a step, `SubprocVecEnv.close` waits
for ever for replies that the step has already read."""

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


if __name__ == "__main__":
    multiprocessing.set_forkserver_preload(["stable_baselines3"])
    envs = SubprocVecEnv([lambda: Walk(False), lambda: Walk(True)])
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
# versions = "2.9.2"
# basis = """
# `close` is there to clean up. `step_wait` leaves `waiting` set when it raises, so `close` reads
# from workers that have nothing more to send.
# """
# workaround = "Terminate each of `envs.processes`."
# [checks]
# "worker-died:ProbeFault" = ["LIFE-2 subproc/after-error-in-last"]
# "hang" = ["LIFE-2 subproc/after-death-of-last"]
# "left:process" = ["LIFE-2 subproc/after-error-in-first"]
