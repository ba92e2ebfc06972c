"""A hidden state that is a tensor carries over into the next episode."""

import sys

import gymnasium
import numpy as np
import torch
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
        self.seen.append(0 if state is None else int(state[0, 0]))
        return Batch(act=np.zeros(1, int), state=self.wrap([[self.seen[-1] + 1.0]]))

    @staticmethod
    def _compile():
        """Skips the slow compilation of kernels that only learning uses."""


stale = False
for wrap in (np.array, torch.tensor):
    actor = Actor(Counter.action_space)
    actor.wrap, actor.seen = wrap, []
    collector = Collector(actor, DummyVectorEnv([Counter]), ReplayBuffer(20))
    collector.collect(n_step=7, reset_before_collect=True)
    print(f"{wrap.__name__}: the policy is given {actor.seen}, expected [0, 1, 2, 3, 4, 0, 1]")
    stale |= actor.seen[5] != 0

if stale:
    print("DEFECT: an episode starts with the state of the one before")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = "The code means to zero it, and zeroes a copy."
# workaround = "Return the state as an array or a `Batch`."
# [checks]
# "wrong:policy-state" = [
#     "COLL-5 collector-tensor-state/whole-episodes",
#     "COLL-10 collector-tensor-state/recurrent",
# ]
