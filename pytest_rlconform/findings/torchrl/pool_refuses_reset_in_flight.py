"""`AsyncEnvPool.reset()` refuses while a step is in flight."""

import sys

from torchrl.envs import AsyncEnvPool, GymEnv

pool = AsyncEnvPool([lambda: GymEnv("Pendulum-v1")] * 2, backend="threading")
try:
    pool.async_step_send(pool.rand_action(pool.reset()))
    pool.reset()
    print("reset returned, as expected")
except RuntimeError as error:
    if "still processing a step" not in str(error):
        raise
    print(f"reset raised {error!r}, expected it to drain the steps")
    print("DEFECT: (intended) the caller must receive every step before a reset")
    sys.exit(1)
finally:
    pool.shutdown()

# --- finding ---
# kind = "intended"
# shows = "loud"
# versions = "0.15.0"
# basis = "Intended: an explicit check."
# workaround = "Receive every step first."
# [checks]
# "refused" = ["ASYNC-8 async-pool-*/in-flight-*"]
