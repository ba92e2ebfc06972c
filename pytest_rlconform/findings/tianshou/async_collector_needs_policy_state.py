"""`AsyncCollector` raises `IndexError` for a policy without hidden state, and for `random=True`."""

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
        return Batch(act=np.zeros(len(batch.obs), int))

    @staticmethod
    def _compile():
        """Skips the slow compilation of kernels that only learning uses."""


failed = False
for random in (False, True):
    envs = DummyVectorEnv([Counter] * 2, wait_num=1)
    collector = AsyncCollector(Actor(Counter.action_space), envs, VectorReplayBuffer(20, 2))
    collector.reset()
    try:
        steps = collector.collect(n_step=4, random=random).n_collected_steps
        print(f"{random=}: {steps} steps, as expected")
    except IndexError as error:
        if "empty Batch" not in str(error):
            raise
        print(f"{random=}: raised {error!r}, expected 4 steps")
        failed = True

if failed:
    print("DEFECT: the collector needs a hidden state")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "2.1.0"
# basis = "The state is optional, and `Collector` takes both."
# workaround = "Return a dummy state. None for `random=True`."
# [checks]
# "raises:IndexError@__getitem__" = [
#     "COLL-2 async-collector-*/random",
#     "COLL-10 async-collector-dummy/stateless",
# ]
