"""`VectorizeTransformAction` writes the transformed actions into the caller's array whenever the
transform keeps the action space."""

import sys

import gymnasium as gym
import numpy as np


class Walk(gym.Env):
    """Observes its step count, and pays 1 a step."""

    observation_space = gym.spaces.Box(0, 99, (1,))
    action_space = gym.spaces.Box(-1, 1, (1,))

    def __init__(self, length=50):
        self.length = length

    def observe(self):
        return np.full(1, self.steps, np.float32)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        return self.observe(), 1.0, False, self.steps >= self.length, {}


envs = gym.wrappers.vector.VectorizeTransformAction(
    gym.vector.SyncVectorEnv([Walk]),
    gym.wrappers.TransformAction,
    func=np.negative,
    action_space=None,
)
envs.reset()
actions = np.full((1, 1), 0.5, np.float32)
envs.step(actions)
print(f"the caller's action is {actions.item()} after the step, expected 0.5")

if actions.item() != 0.5:
    print("DEFECT: a learner would store an action that its policy did not take")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = "Nothing documents it, and the same wrapper copies when the action space changes."
# workaround = "Pass a copy of the actions."
# [checks]
# "modified:action" = ["ALIAS-3 vector-vectorized-map-action-*"]
