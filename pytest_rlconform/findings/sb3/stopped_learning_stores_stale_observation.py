"""When a callback stops learning, on- or off-policy, the step just taken is dropped. On resuming
with `reset_num_timesteps=False`, the observation from before that step is stored with the outcome
of the next.
"""

import sys

import gymnasium
import numpy as np
from stable_baselines3 import A2C, DQN


class Counter(gymnasium.Env):
    """Observes and pays 100 for each earlier episode, plus the step number."""

    observation_space = gymnasium.spaces.Box(0, 1e4, (1,))
    action_space = gymnasium.spaces.Discrete(2)
    start = -100

    def reset(self, *, seed=None, options=None):
        self.start += 100
        self.count = self.start
        return np.float32([self.count]), {}

    def step(self, action):
        self.count += 1
        return np.float32([self.count]), float(self.count), False, self.count % 100 == 50, {}


model = DQN("MlpPolicy", Counter(), buffer_size=20)
model.learn(8, callback=lambda *_: model.num_timesteps < 2)
model.learn(4, reset_num_timesteps=False)
buffer = model.replay_buffer
now, later = (
    buffer.observations[: buffer.pos].ravel(),
    buffer.next_observations[: buffer.pos].ravel(),
)
print(f"observations {now.tolist()}, next observations {later.tolist()}")

model = A2C("MlpPolicy", Counter(), n_steps=3)
model.learn(6, callback=lambda *_: model.num_timesteps < 2)
model.learn(3, reset_num_timesteps=False)
seen, paid = model.rollout_buffer.observations.ravel(), model.rollout_buffer.rewards.ravel()
print(f"on-policy observations {seen.tolist()}, rewards {paid.tolist()}")

if (later - now != 1).any() or (paid - seen != 1).any():
    print("DEFECT: a stored transition spans two steps")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# Stopping by callback and resuming are both documented; the stored transition never happened.
# """
# workaround = "Resume after `model.set_env(model.env, force_reset=True)`."
# [checks]
# "ahead:observation" = ["COLL-5 */interrupted"]
