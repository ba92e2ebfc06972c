"""If an env has a `seed` method, seeding a subprocess vector env leaves its action space unseeded,
so random actions differ from run to run."""

import sys

import gymnasium as gym
import numpy as np
from tianshou.env import DummyVectorEnv, SubprocVectorEnv


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,))

    def __init__(self):
        self.action_space = gym.spaces.Discrete(10**9)

    def seed(self, seed):
        np.random.seed(seed)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, False, False, {}


def draw(envs):
    envs.seed(1)
    action = int(envs.action_space[0].sample())
    envs.close()
    return action


in_process = [draw(DummyVectorEnv([Walk])) for _ in range(2)]
in_worker = [draw(SubprocVectorEnv([Walk], context="fork")) for _ in range(2)]
print(f"with one seed, two runs drew {in_process} in-process, and {in_worker} with a worker")

if in_worker[0] != in_worker[1]:
    print("DEFECT: random actions cannot be repeated")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = """
# `DummyVectorEnv` seeds the action space, and so does the worker for an env with no such method.
# The docstring of `BaseVectorEnv` recommends this very method.
# """
# workaround = "Seed the action space in the env's `seed`."
# [checks]
# "unrepeatable" = ["SEED-3 subproc/env-with-seed-method", "SEED-3 shmem*/env-with-seed-method"]
