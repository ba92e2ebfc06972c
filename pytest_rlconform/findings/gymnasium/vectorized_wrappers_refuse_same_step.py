"""The vector wrappers built on `VectorizeTransformObservation`, such as `FlattenObservation`, raise
on a same-step env. Their base class refuses the mode before their own code for it can run.
"""

import sys

import gymnasium as gym
from gymnasium.wrappers.vector import FlattenObservation

envs = gym.vector.SyncVectorEnv([lambda: gym.make("CartPole-v1")], autoreset_mode="SameStep")
try:
    FlattenObservation(envs)
except (AssertionError, ValueError) as error:
    print(f"wrapping raised {error!r}")
    print("DEFECT: a wrapper that is written for same-step autoreset cannot be built on it")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "1.4.0"
# basis = "The docstring of its `step` says that it transforms final observations one by one."
# workaround = "Wrap each sub-env instead."
# [checks]
# "raises:ValueError@__init__" = [
#     "* vector-cast*-same-step*",
#     "* vector-filter*-same-step*",
#     "* vector-flatten*-same-step*",
#     "* vector-gray*-same-step*",
#     "* vector-rescale-same-step*",
#     "* vector-reshape-same-step*",
#     "* vector-vectorized-map-same-space-same-step*",
#     "* vector-vectorized-map-same-step*",
# ]
