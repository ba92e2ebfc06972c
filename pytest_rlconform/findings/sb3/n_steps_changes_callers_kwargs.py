"""With `n_steps` above 1, an algorithm writes `n_steps` and `gamma` into the caller's
`replay_buffer_kwargs`, which then breaks the next model built from that dict.
"""

import sys

from stable_baselines3 import DQN

settings = {"handle_timeout_termination": True}
DQN("MlpPolicy", "CartPole-v1", n_steps=3, buffer_size=10, replay_buffer_kwargs=settings)
print(f"the caller's dict is now {settings}")
try:
    DQN("MlpPolicy", "CartPole-v1", buffer_size=10, replay_buffer_kwargs=settings)
except TypeError as error:
    print(f"a second model raised {error!r}")

if len(settings) > 1:
    print("DEFECT: the constructor changed its argument")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.9.2"
# basis = "A few lines on, the same method copies the dict before it adds the env."
# workaround = "Pass a copy."
# [checks]
# "modified:argument" = ["ALIAS-3 n-step-of-dqn/targets"]
