"""Under `VecNormalize`, off-policy algorithms store original observations, but rebuild an
episode's last one from its clipped, normalised form.
"""

import sys

import gymnasium
import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize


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


model = DQN("MlpPolicy", VecNormalize(DummyVecEnv([Counter]), clip_obs=1.0), buffer_size=60)
model.learn(52)
later = model.replay_buffer.next_observations[47:50].ravel().tolist()
print(f"the episode's last next observations: {later}, expected [48, 49, 50]")

if abs(later[-1] - 50) > 0.01:
    print("DEFECT: the final observation is stored clipped")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = """
# The code means to store only the unnormalised version, as it does for every other step; a time
# limit is bootstrapped from this one.
# """
# workaround = "Pass `clip_obs=np.inf`."
# [checks]
# "diverged:observation" = ["END-4 dqn-*/collected-clips"]
