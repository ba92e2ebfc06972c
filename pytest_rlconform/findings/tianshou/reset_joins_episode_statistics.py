"""After `reset_before_collect=True`, `reset(reset_buffer=False)` or `reset_env()`, the next
episode's length and return include the abandoned episode's.
"""

import sys

import gymnasium
import numpy as np
from gymnasium import spaces
from tianshou.algorithm.algorithm_base import Policy
from tianshou.data import Batch, Collector, ReplayBuffer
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
        return Batch(act=np.zeros(len(batch.obs), int))

    @staticmethod
    def _compile():
        """Skips the slow compilation of kernels that only learning uses."""


joined = False
for call in ("reset_before_collect", "reset_env"):
    collector = Collector(Actor(Counter.action_space), DummyVectorEnv([Counter]), ReplayBuffer(20))
    collector.reset()
    collector.collect(n_step=3)
    if call == "reset_env":
        collector.reset_env()
    stats = collector.collect(n_episode=1, reset_before_collect=call == "reset_before_collect")
    print(f"{call}: length {stats.lens[0]}, return {stats.returns[0]}, expected 5 and 5.0")
    joined |= stats.lens[0] != 5

if joined:
    print("DEFECT: an episode statistic spans the reset")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = "Docs are silent; the episode reported never happened."
# workaround = "Also call `reset_buffer()`, which drops the rows, or reset only between episodes."
# [checks]
# "joined:statistic" = ["ASYNC-3 *-statistics"]
