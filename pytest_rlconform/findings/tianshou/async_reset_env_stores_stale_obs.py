"""After `AsyncCollector.reset_env()`, a row joins an old observation to the new episode's
next one."""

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
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.float32([0]), {}

    def step(self, action):
        self.steps += 1
        return np.float32([self.steps]), 1.0, self.steps == 5, False, {}


class Actor(Policy):
    def forward(self, batch, state=None):
        return Batch(act=np.zeros(len(batch.obs), int), state=np.zeros((len(batch.obs), 1)))

    @staticmethod
    def _compile():
        """Skips the slow compilation of kernels that only learning uses."""


envs = DummyVectorEnv([Counter] * 2, wait_num=1)
collector = AsyncCollector(Actor(Counter.action_space), envs, VectorReplayBuffer(20, 2))
collector.reset()
collector.collect(n_step=6)
collector.reset_env()
collector.reset_buffer()
collector.collect(n_step=2)
rows, _ = collector.buffer.sample(0)
seen = np.hstack([rows.obs, rows.obs_next]).tolist()
print(f"(obs, obs_next) after the reset: {seen}, expected each pair to count up by one")
if (rows.obs_next != rows.obs + 1).any():
    print("DEFECT: a stored transition spans the reset")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = "The docstring says that it resets \"the initial obs\"."
# workaround = "`reset(reset_buffer=False)`."
# [checks]
# "restarted:observation" = ["ASYNC-3 async-collector-*/reset-envs-rows"]
