"""Around a batched env, `VecNorm` and `VecNormV2` count a row for every sub-env in a partial
reset, also for those that were not reset."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, SerialEnv, TransformedEnv, VecNormV2


class Walk(EnvBase):
    """Always observes 5."""

    def __init__(self, length=50):
        super().__init__()
        self.observation_spec = Composite(observation=Unbounded(2))
        self.reward_spec, self.length = Unbounded(1), length

    def observe(self):
        return TensorDict(observation=torch.full((2,), 5, dtype=torch.float32))

    def _reset(self, tensordict=None):
        self.steps = 0
        return self.observe()

    def _step(self, tensordict):
        self.steps += 1
        done = torch.tensor([self.steps == self.length])
        return self.observe().update({"reward": torch.ones(1), "done": done})

    def _set_seed(self, seed):
        pass


normalizer = VecNormV2(["observation"], decay=1.0, reduce_batch_dims=True)
env = TransformedEnv(SerialEnv(2, Walk), normalizer)
data = env.step_mdp(env.rand_step(env.reset()))
env.reset(data.set("_reset", torch.tensor([[True], [False]])))
mean, count = normalizer.loc["observation"][0].item(), normalizer._count["observation"].item()
print(f"5 observations of 5.0 have count {count} and mean {mean}")

if count != 5:
    print("DEFECT: the statistics count a sub-env that gave no new observation")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# Both say that they keep the statistics of the data, and `VecNormV2` documents
# `reduce_batch_dims` for batched envs, though it warns that this use is experimental.
# """
# workaround = "Put the transform on each sub-env, with shared statistics."
# [checks]
# "wrong:observation" = ["RESET-3 batch-vec-norm*", "WRAP-2 batch-vec-norm*/uneven"]
# "disturbed:observation" = ["RESET-3 batch-vec-norm*"]
