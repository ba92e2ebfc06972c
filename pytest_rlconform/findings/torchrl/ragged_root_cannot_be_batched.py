"""With a ragged lazy stack at the root, `fake_tensordict()` raises, and so do batched envs,
collectors and `check_env_specs`.
"""

import sys

import torch
from tensordict import TensorDict, lazy_stack
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, SerialEnv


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


print(f"on its own, the env rolls out: {Team().rollout(3, return_contiguous=False).shape}")
try:
    SerialEnv(2, Team, use_buffers=False).reset()
    print("SerialEnv hosts it, as expected")
except RuntimeError as error:
    if "Failed to stack tensors" not in str(error):
        raise
    print(f"SerialEnv raised {error!r}, expected an env or a refusal that names the limit")
    print("DEFECT: an internal stacking error stops the env from being batched")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The env rolls out, and the error names no limit. Docs show only the group layout."
# workaround = "Put the agents under a group key."
# [checks]
# "raises:RuntimeError@_get_str" = [
#     "NEST-7 serial-*/root-shapes-*",
#     "NEST-7 parallel-*/root-shapes-*",
#     "NEST-7 single-*/root-shapes",
# ]
# "raises:RuntimeError@_run_processes" = ["NEST-7 multi*/root-shapes"]
