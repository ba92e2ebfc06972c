"""`AsyncEnvPool` reads one env index per batch entry instead of one per sub-env, so sub-envs with
a batch size above one are mixed up. The process backend raises instead."""

import sys
from functools import partial

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import AsyncEnvPool, EnvBase


class Pair(EnvBase):
    """A plain env of batch size 2, which observes its own number."""

    def __init__(self, number=0):
        super().__init__(batch_size=[2])
        self.number = number
        self.observation_spec = Composite(x=Unbounded(2, dtype=torch.int64), shape=[2])

    def _reset(self, tensordict=None):
        return TensorDict(x=torch.full([2], self.number), batch_size=[2])

    def _step(self, tensordict):
        return self._reset().update(self.full_done_spec.zero()).set("reward", torch.zeros(2, 1))

    def _set_seed(self, seed):
        pass


pool = AsyncEnvPool([partial(Pair, 0), partial(Pair, 1)], backend="threading")
try:
    seen = pool.reset()["x"].tolist()
finally:
    pool.shutdown()
print(f"reset gives {seen}, expected [[0, 0], [1, 1]]")
if seen != [[0, 0], [1, 1]]:
    print("DEFECT: one sub-env's observation stands in for another's")
    sys.exit(1)
