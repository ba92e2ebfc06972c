"""After `load_replay_buffer`, or a second `learn`, the env is reset and the stored episode is
not closed, so n-step rows run on into the new episode.
"""

import sys

import gymnasium
import numpy as np
from stable_baselines3 import DQN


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


model = DQN("MlpPolicy", Counter(), n_steps=3, gamma=1.0, buffer_size=20, seed=0)
model.learn(4).learn(4)
sample = model.replay_buffer.sample(200)
pairs = zip(
    sample.observations.ravel().tolist(), sample.next_observations.ravel().tolist(), strict=True
)
joined = sorted({(now, later) for now, later in pairs if later - now > 3})
print(f"rows that span more than 3 steps: {joined}")

if joined:
    print("DEFECT: n-step rows join two episodes")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# `NStepReplayBuffer` is documented to handle episode ends, and the same break is closed for
# `HerReplayBuffer` and `optimize_memory_usage`.
# """
# workaround = "Before going on, set `dones` and `timeouts` to 1 at `pos - 1` where `dones` is 0."
# [checks]
# "wrong:reward" = ["CKPT-6 n-step-of-dqn/targets-cut-*"]
