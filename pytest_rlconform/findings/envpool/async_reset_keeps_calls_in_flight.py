"""`async_reset` is queued behind whatever is in flight. Steps from before it are delivered after
it, each sub-env then has two calls in flight, and a few more resets abort the process.
"""

import sys

import envpool
import numpy as np

pool = envpool.make_gymnasium("CartPole-v1", num_envs=4, batch_size=2, num_threads=1)
pool.async_reset()
envs = np.concatenate([pool.recv()[-1]["env_id"] for _ in range(2)])
pool.send(np.zeros(4, int), envs)
pool.async_reset()
elapsed = [step for _ in range(4) for step in pool.recv()[-1]["elapsed_step"].tolist()]
print(f"after the reset, 4 sub-envs gave results of the steps {elapsed}, expected [0, 0, 0, 0]")
if any(elapsed):
    print("DEFECT: steps from before the reset are delivered after it")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.2.5"
# basis = """
# The docs put no condition on `async_reset`, and it neither drains nor refuses. The abort
# ("StateBuffer out of storage") is the open bug sail-sg/envpool#113.
# """
# workaround = "Receive every result before `async_reset`."
# [checks]
# "stale:step" = ["ASYNC-1 cartpole-async-*/start-*"]
# "crash" = ["ASYNC-5 cartpole-async-*/pool-start-repeatedly"]
