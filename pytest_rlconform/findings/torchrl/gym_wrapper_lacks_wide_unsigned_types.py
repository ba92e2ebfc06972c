"""`GymWrapper` cannot be built for uint16, uint32 or uint64 observations, and raises a bare
`KeyError`."""

import sys

import gymnasium as gym
import numpy as np
from torchrl.envs import GymWrapper


class Walk(gym.Env):
    observation_space = gym.spaces.Box(0, 99, (1,), np.uint16)
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.uint16([self.steps]), {}

    def step(self, action):
        self.steps += 1
        return np.uint16([self.steps]), 1.0, False, False, {}


try:
    GymWrapper(Walk())
    failure = None
except KeyError as error:
    failure = error
print(f"building raised {failure!r}")

if failure:
    print("DEFECT: a depth image, for one, cannot be wrapped")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# Torch has these types, and TorchRL's own envs carry them. They are missing from
# `numpy_to_torch_dtype_dict`.
# """
# workaround = "Cast with Gymnasium's `DtypeObservation`."
# [checks]
# "raises:KeyError@convert_box_spec" = ["DATA-1 gym*/observation-uint*"]
