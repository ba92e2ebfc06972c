"""`AsyncBatchedCollector` fails at the first reset of an env that has a batch size."""

import sys

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.collectors import AsyncBatchedCollector
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase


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


policy = TensorDictModule(lambda x: x.float().unsqueeze(-1), ["x"], ["action"])
collector = AsyncBatchedCollector(
    [Pair], policy=policy, frames_per_batch=4, env_backend="threading"
)
try:
    print(f"collected a batch of shape {next(iter(collector)).shape}, as expected")
except RuntimeError as error:
    if "batch size" not in str(error.__cause__):
        raise
    print(f"collecting failed of {error.__cause__!r}, expected a batch")
    print("DEFECT: the collector cannot reset a batched env")
    sys.exit(1)
finally:
    collector.shutdown()

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The docstring asks only for an `EnvBase`."
# workaround = "Unbatched envs, or another collector."
# [checks]
# "raises:RuntimeError@_check_worker_result" = [
#     "NEST-6 asyncbatched-*/root",
#     "NEST-7 asyncbatched-thread/root-shapes",
# ]
