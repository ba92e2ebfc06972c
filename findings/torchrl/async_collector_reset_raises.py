"""`reset()` of an asynchronous collector raises when a prefetched batch is waiting, which is
the normal state between two iterations."""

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
