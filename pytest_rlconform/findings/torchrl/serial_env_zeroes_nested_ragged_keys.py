"""`SerialEnv` with buffers gives zeros for a nested key whose shape differs between agents."""

import sys

import torch
from tensordict import TensorDict, lazy_stack
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, SerialEnv, check_env_specs


class Team(EnvBase):
    """Two agents that observe ones, of different lengths."""

    def __init__(self):
        super().__init__()
        specs = [Composite({("arm", "pos"): Unbounded(size)}) for size in (2, 3)]
        self.observation_spec = Composite(agents=torch.stack(specs))
        self.reward_spec = Unbounded(1)

    def _reset(self, tensordict=None):
        agents = [TensorDict({("arm", "pos"): torch.ones(size)}) for size in (2, 3)]
        return TensorDict(agents=lazy_stack(agents))

    def _step(self, tensordict):
        return self._reset().update({"reward": torch.zeros(1), "done": torch.tensor([False])})

    def _set_seed(self, seed):
        pass


check_env_specs(Team())
seen = {}
for use_buffers in (False, True):
    env = SerialEnv(2, Team, use_buffers=use_buffers)
    seen[use_buffers] = env.reset()["agents"][0, 0]["arm", "pos"].tolist()
    print(f"{use_buffers=}: {seen[use_buffers]}, expected [1.0, 1.0]")

if seen[True] != [1, 1]:
    print("DEFECT: the observation is lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The env passes `check_env_specs`."
# workaround = "`use_buffers=False`, or flat keys in each agent."
# [checks]
# "blank:observation" = [
#     "NEST-7 serial-buffers/group-shapes-*",
#     "NEST-7 single-serial/group-shapes",
# ]
