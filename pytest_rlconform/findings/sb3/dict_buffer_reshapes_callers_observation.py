"""`DictReplayBuffer.add` replaces each `Discrete` entry of the caller's observations by one of
another shape.
"""

import sys

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.buffers import DictReplayBuffer

space = spaces.Dict({"mode": spaces.Discrete(5)})
buffer = DictReplayBuffer(8, space, spaces.Discrete(2), device="cpu", n_envs=2)
observation, zeros = {"mode": np.array([1, 2])}, np.zeros(2)
buffer.add(observation, {"mode": np.array([3, 4])}, zeros, zeros, zeros, [{}, {}])
print(f"the caller's entry was [1, 2], and is {observation['mode'].tolist()}")
if observation["mode"].shape != (2,):
    print("DEFECT: the caller's dict was changed")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = "Docs are silent; `ReplayBuffer.add` leaves a `Discrete` observation as it is."
# workaround = "Pass `dict(observation)`."
# [checks]
# "modified:argument" = ["ALIAS-3 dict-replay-*/arguments-dict-*"]
