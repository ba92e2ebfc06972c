"""A `SerialEnv` rollout without buffers, over agents of different shapes, raises after a partial
reset.
"""

import sys
from functools import partial

import torch
from tensordict import TensorDict, lazy_stack
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, SerialEnv, check_env_specs


class Team(EnvBase):
    """Two agents with observations of different lengths."""

    def __init__(self, ends):
        super().__init__()
        specs = [Composite(pos=Unbounded(size)) for size in (2, 3)]
        self.observation_spec = Composite(agents=torch.stack(specs))
        self.reward_spec = Unbounded(1)
        self.ends = ends

    def _reset(self, tensordict=None):
        return TensorDict(agents=lazy_stack([TensorDict(pos=torch.ones(size)) for size in (2, 3)]))

    def _step(self, tensordict):
        return self._reset().update({"reward": torch.zeros(1), "done": torch.tensor([self.ends])})

    def _set_seed(self, seed):
        pass


check_env_specs(Team(ends=False))
env = SerialEnv(2, [partial(Team, ends=True), partial(Team, ends=False)], use_buffers=False)
try:
    rollout = env.rollout(3, break_when_any_done=False, return_contiguous=False)
    print(f"a rollout of shape {rollout.shape}, as expected")
except RuntimeError as error:
    if "Failed to stack tensors" not in str(error):
        raise
    print(f"the rollout raised {error!r}, expected a lazy stack")
    print("DEFECT: a non-contiguous rollout stacks ragged entries")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The env passes `check_env_specs`; `return_contiguous=False` is meant for such data."
# workaround = "Step by hand."
# [checks]
# "raises:RuntimeError@_get_str" = ["NEST-7 serial-nobuffers/group-shapes-rollout"]
