"""`AsyncEnvPool` raises at `reset()` of an env whose batch is agents of different shapes."""

import sys

import torch
from tensordict import TensorDict, lazy_stack
from torchrl.data import Composite, Unbounded
from torchrl.envs import AsyncEnvPool, EnvBase


class Team(EnvBase):
    """The env's batch is two agents, with observations of different lengths."""

    def __init__(self):
        super().__init__(batch_size=[2])
        self.observation_spec = torch.stack([Composite(pos=Unbounded(size)) for size in (2, 3)])

    def _reset(self, tensordict=None):
        return lazy_stack([TensorDict(pos=torch.ones(size)) for size in (2, 3)])

    def _step(self, tensordict):
        return self._reset().update(self.full_done_spec.zero()).set("reward", torch.zeros(2, 1))

    def _set_seed(self, seed):
        pass


print(f"on its own, the env resets: {Team().reset().shape}")
pool = AsyncEnvPool([Team], backend="threading", stack="lazy")
try:
    print(f"in a pool, it resets: {pool.reset().shape}")
except RuntimeError as error:
    if "Failed to stack tensors" not in str(error):
        raise
    print(f"in a pool, reset raised {error!r}, expected a lazy stack")
    print("DEFECT: the pool accepts the env and cannot reset it")
    sys.exit(1)
finally:
    pool.shutdown()

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "Docs use `stack=\"lazy\"` for outputs that differ."
# workaround = "Put the agents in a group, or give them one shape."
# [checks]
# "raises:RuntimeError@_get_str" = ["NEST-7 pool-thread/root-shapes-*"]
