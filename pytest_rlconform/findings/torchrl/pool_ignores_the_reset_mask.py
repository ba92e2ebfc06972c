"""`AsyncEnvPool` resets every sub-env when it is asked to reset some. In a `TransformedEnv`, the
end of one sub-env's episode restarts all the others."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import AsyncEnvPool, EnvBase, StepCounter, TransformedEnv


class Walk(EnvBase):
    def __init__(self, length):
        super().__init__()
        self.length = length
        self.observation_spec = Composite(observation=Unbounded(1))

    def observe(self):
        done = torch.tensor([self.steps >= self.length])
        return TensorDict(observation=torch.tensor([self.steps]), done=done)

    def _reset(self, tensordict=None):
        self.steps = 0.0
        return self.observe()

    def _step(self, tensordict):
        self.steps += 1
        return self.observe().set("reward", torch.ones(1))

    def _set_seed(self, seed):
        pass


pool = AsyncEnvPool([lambda: Walk(2), lambda: Walk(50)])
rollout = TransformedEnv(pool, StepCounter()).rollout(4, break_when_any_done=False)
pool.shutdown()
steps = rollout["next", "observation"][1].flatten().tolist()
print(f"the sub-env whose episode goes on took the steps {steps}, expected [1, 2, 3, 4]")

if steps != [1, 2, 3, 4]:
    print("DEFECT: an episode is cut off with no end flag")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# Its docstring says that it should work in a `TransformedEnv`. `SerialEnv` and `ParallelEnv` heed
# the mask.
# """
# workaround = "Put the transforms inside the pool, and call `step_and_maybe_reset`."
# [checks]
# "restarted:observation" = ["RESET-2 pool-*/episode-end-wrapped", "RESET-2 pool-*/partial-reset-*"]
