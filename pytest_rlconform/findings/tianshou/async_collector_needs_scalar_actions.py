"""`AsyncCollector` raises `ValueError` for `Box`, `MultiDiscrete` and `MultiBinary` actions."""

import sys

import gymnasium
import numpy as np
from gymnasium import spaces
from tianshou.algorithm.algorithm_base import Policy
from tianshou.data import AsyncCollector, Batch, VectorReplayBuffer
from tianshou.env import DummyVectorEnv


class Counter(gymnasium.Env):
    """Observes its step number, in episodes of five steps."""

    observation_space = spaces.Box(0, 5, (1,))
    action_space = spaces.Box(-1, 1, (3,))

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([0]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, self.steps == 5, False, {}


class Actor(Policy):
    def forward(self, batch, state=None):
        return Batch(act=np.zeros((len(batch.obs), 3)), state=np.zeros((len(batch.obs), 1)))

    @staticmethod
    def _compile():
        """Skips the slow compilation of kernels that only learning uses."""


envs = DummyVectorEnv([Counter] * 2, wait_num=1)
collector = AsyncCollector(Actor(Counter.action_space), envs, VectorReplayBuffer(20, 2))
collector.reset()
try:
    print(f"{collector.collect(n_step=4).n_collected_steps} steps, as expected")
except ValueError as error:
    if "shape mismatch" not in str(error):
        raise
    print(f"raised {error!r}, expected 4 steps")
    print("DEFECT: the collector cannot hold a vector action")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "2.1.0"
# basis = "Docs state no such limit."
# workaround = "`Collector`."
# [checks]
# "raises:ValueError@_collect" = [
#     "COLL-2 async-collector-*/*-rescaled",
#     "COLL-10 async-collector-*/action-box-[12]*",
#     "COLL-10 async-collector-*/action-multi-*",
# ]
