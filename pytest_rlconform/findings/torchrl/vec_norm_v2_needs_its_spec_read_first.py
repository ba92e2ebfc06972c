"""`VecNormV2` raises on integer observations unless something has read the env's specs before
the first reset."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, TransformedEnv, VecNormV2


class Walk(EnvBase):
    """Observes its step count, and pays 1 a step."""

    def __init__(self, length=50):
        super().__init__()
        self.observation_spec = Composite(observation=Unbounded(2, dtype=torch.uint8))
        self.reward_spec, self.length = Unbounded(1), length

    def observe(self):
        return TensorDict(observation=torch.full((2,), self.steps, dtype=torch.uint8))

    def _reset(self, tensordict=None):
        self.steps = 0
        return self.observe()

    def _step(self, tensordict):
        self.steps += 1
        done = torch.tensor([self.steps == self.length])
        return self.observe().update({"reward": torch.ones(1), "done": done})

    def _set_seed(self, seed):
        pass


def resets(*, read_spec):
    env = TransformedEnv(Walk(), VecNormV2(["observation"]))
    if read_spec:
        print(f"the spec declares {env.observation_spec['observation'].dtype}")
    try:
        env.reset()
    except RuntimeError as error:
        print(f"with read_spec={read_spec}, reset raises: {error}")
        return False
    return True


if resets(read_spec=True) != resets(read_spec=False):
    print("DEFECT: reading a spec decides whether the env works")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# It has code to cast integers to floats, which only the transform of the spec turns on.
# """
# workaround = "Read `env.observation_spec` once, or cast to float first."
# [checks]
# "raises:RuntimeError@*" = ["WRAP-2 *-vec-norm-v2-bytes/reloaded"]
