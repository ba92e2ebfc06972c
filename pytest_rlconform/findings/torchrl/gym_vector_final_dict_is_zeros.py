"""`GymWrapper` over a same-step vector env gives zeros as an episode's last dict observation."""

import sys

import gymnasium
import numpy as np
from gymnasium import spaces
from torchrl.envs import GymWrapper


class OneStep(gymnasium.Env):
    observation_space = spaces.Dict(x=spaces.Box(0, 9, (1,)))
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return {"x": np.float32([1])}, {}

    def step(self, action):
        return {"x": np.float32([7])}, 0.0, True, False, {}


vector = gymnasium.vector.SyncVectorEnv([OneStep] * 2, autoreset_mode="SameStep")
env = GymWrapper(vector)
seen = env.rand_step(env.reset())["next", "x"].flatten().tolist()
print(f"last observations: {seen}, expected [7.0, 7.0]")
if seen != [7, 7]:
    print("DEFECT: the last observation of the episode is lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The wrapper's reader of last observations has a branch for dicts, and a `Box` is right."
# workaround = "Wrap each env, and batch with `SerialEnv` or `ParallelEnv`."
# [checks]
# "blank:observation" = [
#     "STEP-1 gym-vector/dict",
#     "STEP-1 gym-vector/rank-2",
#     "NEST-4 gym-vector",
#     "END-1 gym-vector/observation-dict",
#     "ALIAS-1 gym-vector/dict",
#     "DATA-1 gym-vector/observation-usual",
#     "DATA-4 gym-vector/observation-dict",
# ]
# "overwritten:observation" = ["ALIAS-2 gym-vector/dict"]
