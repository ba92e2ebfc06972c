"""`AsyncBatchedCollector` with `env_backend="threading"` stops its threads at `shutdown`, and
closes none of its envs.
"""

import sys

from tensordict.nn import TensorDictModule
from torchrl.collectors import AsyncBatchedCollector
from torchrl.envs import GymEnv

envs = [GymEnv("Pendulum-v1") for _ in range(2)]
policy = TensorDictModule(lambda seen: seen[..., :1], ["observation"], ["action"])
makers = [lambda env=env: env for env in envs]
collector = AsyncBatchedCollector(
    makers, policy=policy, frames_per_batch=4, env_backend="threading"
)
next(iter(collector))
collector.shutdown(close_env=True)
closed = [env.is_closed for env in envs]
print(f"closed after the shutdown: {closed}")

if not all(closed):
    print("DEFECT: the envs are left open")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "`close_env=True` asks for it, and the multiprocessing backend closes each env."
# workaround = "Keep the envs, and close them yourself."
# [checks]
# "left:env" = ["LIFE-3 asyncbatched-thread/collector"]
