"""`step(None)` on an asynchronous vector env spins for good when no step is in flight. Its
docstring promises empty arrays."""

import sys
import threading

import gymnasium
from tianshou.env import DummyVectorEnv

envs = DummyVectorEnv([lambda: gymnasium.make("CartPole-v1")] * 2, wait_num=1)
envs.reset()
fetch = threading.Thread(target=envs.step, args=(None,), daemon=True)
fetch.start()
fetch.join(2)
print(f"still running after 2 s: {fetch.is_alive()}, expected empty arrays or an error")
if fetch.is_alive():
    print("DEFECT: the call never returns")
    sys.exit(1)
