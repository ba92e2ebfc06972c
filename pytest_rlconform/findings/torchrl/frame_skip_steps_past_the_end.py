"""`FrameSkipTransform` goes on stepping an env whose episode has ended, and reports the end
flags of the last of those steps only."""

import sys

import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase, FrameSkipTransform, TransformedEnv


class Walk(EnvBase):
    """Observes its step count, and pays 1 a step."""

    def __init__(self, length=2):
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


env = TransformedEnv(Walk(), FrameSkipTransform(4))
after = env.rand_step(env.reset())["next"]
reward, done = after["reward"].item(), after["done"].item()
print(f"an episode of 2 steps gave reward {reward} and done {done}, expected 2.0 and True")

if reward != 2 or not done:
    print("DEFECT: the end is lost, and rewards from beyond it are counted")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The `frame_skip` argument of TorchRL's own `GymEnv` stops at the end of an episode."
# workaround = "Use the env's own `frame_skip`."
# [checks]
# "past-end:step" = ["END-3 env-frame-skip/*"]
# "wrong:steps" = ["END-7 env-frame-skip/*", "WRAP-5 env-frame-skip"]
