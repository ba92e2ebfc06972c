"""A buffered `ParallelEnv` worker steps from its own last observation, not from the caller's."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, ParallelEnv


class AddOne(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = Composite(x=Unbounded(1))

    def _reset(self, tensordict=None):
        return TensorDict(x=torch.zeros(1))

    def _step(self, tensordict):
        return TensorDict(x=tensordict["x"] + 1, reward=torch.zeros(1), done=torch.tensor([False]))

    def _set_seed(self, seed):
        pass


if __name__ == "__main__":
    env = ParallelEnv(1, AddOne, use_buffers=True)
    try:
        data = env.reset().set("x", torch.tensor([[10.0]]))
        seen = env.rand_step(data)["next", "x"].item()
    finally:
        env.close()
    print(f"a step from x=10 gives {seen}, expected 11.0")
    if seen != 11:
        print("DEFECT: (intended) the edit never reaches the env")
        sys.exit(1)

# --- finding ---
# kind = "intended"
# shows = "silent"
# versions = "0.15.0"
# basis = "Intended: only declared state is promised."
# workaround = "List the key in `state_spec`."
# [checks]
# "diverged:observation" = ["STEP-4 parallel-buffers*/*", "STEP-4 parallel-same-step/*"]
# "ahead:observation" = ["STEP-4 parallel-buffers*/*", "STEP-4 parallel-same-step/*"]
