"""With sub-envs of a batch size above one, `AsyncEnvPool.reset()` returns the first sub-env's
observation for the second. Stepping raises.
"""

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

# --- finding ---
# kind = "defect"
# shows = "silent with threads; loud with processes"
# versions = "0.15.0"
# basis = "Docs are silent; the pool's `batch_size` includes the sub-envs' own, and size 1 works."
# workaround = "`SerialEnv` or `ParallelEnv`."
# [checks]
# "raises:ValueError@_send_worker_batches" = [
#     "NEST-6 pool-*/root-*",
#     "NEST-7 pool-process/root-shapes-by-hand",
# ]
# "swapped:observation" = ["NEST-6 pool-*/root-*"]
# "raises:RuntimeError@async_step_and_maybe_reset_send" = ["NEST-6 pool-*/root-*"]
