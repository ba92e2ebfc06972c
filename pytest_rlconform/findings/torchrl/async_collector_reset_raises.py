"""`reset()` of `AsyncCollector` or `MultiAsyncCollector` raises `queue_out is full` when a
prefetched batch is waiting. A worker may die too.
"""

import sys
import time

from torchrl.collectors import AsyncCollector
from torchrl.envs import GymEnv


def make_env():
    return GymEnv("Pendulum-v1")


if __name__ == "__main__":
    collector = AsyncCollector(make_env, policy=None, frames_per_batch=2)
    try:
        batches = iter(collector)
        next(batches)
        time.sleep(1)  # a training step, during which the worker finishes its next batch
        collector.reset()
        print("reset returned, as expected")
    except Exception as error:
        if "queue_out is full" not in str(error):
            raise
        print(f"reset raised {error!r}, expected it to return")
        print("DEFECT: the collector cannot reset with its own batch waiting")
        sys.exit(1)
    finally:
        collector.shutdown()

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "The docstring of `reset` states no precondition."
# workaround = "Build a new collector."
# [checks]
# "raises:Exception@reset" = ["ASYNC-2 async-*/in-flight-*", "ASYNC-2 multiasync-*/in-flight-*"]
# "worker-died:RuntimeError" = ["ASYNC-2 multiasync-*/in-flight-*"]
