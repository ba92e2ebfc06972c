"""`GymWrapper` over a same-step vector env raises at the end of an episode of `Text`."""

import sys

import gymnasium
from gymnasium import spaces
from torchrl.envs import GymWrapper


class OneStep(gymnasium.Env):
    observation_space = spaces.Text(8)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return "first", {}

    def step(self, action):
        return "last", 0.0, True, False, {}


vector = gymnasium.vector.SyncVectorEnv([OneStep] * 2, autoreset_mode="SameStep")
try:
    env = GymWrapper(vector)
    seen = env.rand_step(env.reset())["next", "observation"]
    print(f"last observations: {seen}, expected ['last', 'last']")
except TypeError as error:
    if "0-d tensordict" not in str(error):
        raise
    print(f"raised {error!r}, expected ['last', 'last']")
    print("DEFECT: a last observation of text cannot be read")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "Docs are silent; a single wrapped env takes `Text`."
# workaround = "Wrap each env, and batch with `SerialEnv` or `ParallelEnv`."
# [checks]
# "raises:TypeError@__iter__" = ["STEP-1 gym-vector/text"]
