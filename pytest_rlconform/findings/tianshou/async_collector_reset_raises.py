"""`AsyncCollector.reset()` raises with several steps in flight."""

import sys
import time
from functools import partial

import gymnasium
import numpy as np
from gymnasium import spaces
from tianshou.algorithm.algorithm_base import Policy
from tianshou.data import AsyncCollector, Batch, VectorReplayBuffer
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


class Actor(Policy):
    def forward(self, batch, state=None):
        return Batch(act=np.zeros(len(batch.obs), int), state=np.zeros((len(batch.obs), 1)))

    @staticmethod
    def _compile():
        """Skips the slow compilation of kernels that only learning uses."""


if __name__ == "__main__":
    makers = [partial(Slow, seconds) for seconds in (0, 1, 5)]
    envs = SubprocVectorEnv(makers, wait_num=1, context="fork")
    collector = AsyncCollector(Actor(Slow.action_space), envs, VectorReplayBuffer(30, 3))
    try:
        collector.reset()
        collector.collect(n_step=1)
        collector.reset()
        print("reset returned, as expected")
    except AssertionError as error:
        if "stepping now" not in str(error):
            raise
        print(f"reset raised {error!r}, expected it to return")
        print("DEFECT: the collector cannot reset with its own steps in flight")
        sys.exit(1)
    finally:
        envs.close()

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "2.1.0"
# basis = "The code means to wait for them, and waits once."
# workaround = "First `while envs.waiting_id: envs.step(None)`."
# [checks]
# "raises:AssertionError@_assert_id" = ["ASYNC-2 async-collector-s*/in-flight-3"]
