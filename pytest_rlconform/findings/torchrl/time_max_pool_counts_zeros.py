"""`TimeMaxPool` takes its maximum over a buffer that a reset fills with zeros, so negative
values read as zero for the first steps of each episode."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, TimeMaxPool, TransformedEnv


class Walk(EnvBase):
    """Observes negative values."""

    def __init__(self, length=50):
        super().__init__()
        self.observation_spec = Composite(observation=Unbounded(2))
        self.reward_spec, self.length = Unbounded(1), length

    def observe(self):
        return TensorDict(observation=torch.full((2,), -5 - self.steps, dtype=torch.float32))

    def _reset(self, tensordict=None):
        self.steps = 0
        return self.observe()

    def _step(self, tensordict):
        self.steps += 1
        done = torch.tensor([self.steps == self.length])
        return self.observe().update({"reward": torch.ones(1), "done": done})

    def _set_seed(self, seed):
        pass


first = TransformedEnv(Walk(), TimeMaxPool(T=3)).reset()["observation"].tolist()
print(f"the first observation is {first}, expected [-5.0, -5.0]")

if first != [-5, -5]:
    print("DEFECT: the maximum is a value that the env never gave")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# It is documented to take the maximum over the last T observations, and names no padding.
# """
# workaround = "Shift observations above zero first."
# [checks]
# "wrong:observation" = ["END-7 *-max-pool-signed/*", "WRAP-3 *-max-pool-signed*"]
