"""`DummyVectorEnv` reports the spaces of the innermost env, whatever the wrappers around it
declare."""

import sys

import gymnasium as gym
from tianshou.env import DummyVectorEnv

envs = DummyVectorEnv([lambda: gym.wrappers.FlattenObservation(gym.make("FrozenLake-v1"))])
observation, space = envs.reset()[0][0], envs.observation_space[0]
print(f"the observation has shape {observation.shape}, in {space}")

if observation.shape != space.shape:
    print("DEFECT: the declared space is not that of the observations")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = "`SubprocVectorEnv` and `RayVectorEnv` ask the outermost wrapper."
# workaround = "Read the spaces from an env built on its own."
# [checks]
# "wrong-shape" = ["DATA-3 each-flatten-dummy/*"]
