"""`step(None)` on an asynchronous vector env spins when nothing is in flight."""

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

# --- finding ---
# kind = "defect"
# shows = "hang"
# versions = "2.1.0"
# basis = "The docstring promises empty arrays."
# workaround = "Check `envs.waiting_id` first."
# [checks]
# "hang" = ["ASYNC-5 async-*/receive-first"]
