"""`SerialEnv` with buffers leaves `terminated` false for an env whose `_step` returns
only `done`."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, SerialEnv


class OneStep(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = Composite(observation=Unbounded(1))
        self.reward_spec = Unbounded(1)

    def _reset(self, tensordict=None):
        return TensorDict(observation=torch.zeros(1))

    def _step(self, tensordict):
        done = torch.ones(1, dtype=torch.bool)
        return TensorDict(observation=torch.ones(1), reward=torch.ones(1), done=done)

    def _set_seed(self, seed):
        pass


alone, batched = (
    env.rollout(1)["next", "terminated"].all().item() for env in (OneStep(), SerialEnv(2, OneStep))
)
print(f"terminated: {alone} alone, {batched} in a SerialEnv, expected True in both")

if alone != batched:
    print("DEFECT: a learner would bootstrap across the episode's end")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The env alone and `ParallelEnv` both fill it in."
# workaround = "Return `terminated` too."
# [checks]
# "*" = ["ENV-23 torchrl*"]
