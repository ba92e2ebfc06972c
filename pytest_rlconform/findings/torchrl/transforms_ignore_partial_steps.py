"""Transforms around a batched env run on the sub-envs that a partial step leaves out.
`StepCounter` counts steps that were not taken, and `CatFrames` raises, also in
`rollout(break_when_all_done=True)`."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import CatFrames, EnvBase, SerialEnv, StepCounter, TransformedEnv


class Walk(EnvBase):
    """Observes its step count, and pays 1 a step."""

    def __init__(self, length=50):
        super().__init__()
        self.observation_spec = Composite(observation=Unbounded(2))
        self.reward_spec, self.length = Unbounded(1), length

    def observe(self):
        return TensorDict(observation=torch.full((2,), self.steps, dtype=torch.float32))

    def _reset(self, tensordict=None):
        self.steps = 0
        return self.observe()

    def _step(self, tensordict):
        self.steps += 1
        done = torch.tensor([self.steps == self.length])
        return self.observe().update({"reward": torch.ones(1), "done": done})

    def _set_seed(self, seed):
        pass


def around_a_batch(transform):
    return TransformedEnv(SerialEnv(2, [lambda: Walk(2), lambda: Walk(4)]), transform)


env = around_a_batch(StepCounter())
data = env.rand_action(env.reset()).set("_step", torch.tensor([False, True]))
counts = env.step(data)["next", "step_count"].flatten().tolist()
print(f"after a step of sub-env 1 alone the counts are {counts}, expected [0, 1]")

stacked, raised = around_a_batch(CatFrames(3, -1, ["observation"])), False
try:
    stacked.rollout(5, break_when_any_done=False, break_when_all_done=True)
except RuntimeError as error:
    raised = True
    print(f"a rollout to the last end raises: {error}")

if counts != [0, 1] or raised:
    print("DEFECT: a sub-env that took no step is treated as if it had")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The page on partial steps says that a skipped sub-env keeps the content of the input, and that
# `break_when_all_done` rests on this. `TransformedEnv` passes the mask on to a batched env on
# purpose.
# """
# workaround = "Put the transforms on each sub-env."
# [checks]
# "wrong:observation" = ["STEP-6 batch-*/wrapped"]
# "raises:RuntimeError@*" = ["STEP-6 batch-cat/wrapped"]
