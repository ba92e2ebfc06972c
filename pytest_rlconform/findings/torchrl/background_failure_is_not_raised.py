"""After `start()`, an env's exception ends the thread or worker, and `async_shutdown()` returns
normally.
"""

import multiprocessing
import sys
import time
from functools import partial

from torchrl.collectors import Collector, MultiSyncCollector
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import GymEnv


class Failing(GymEnv):
    def _step(self, tensordict):
        self.steps += 1
        if self.steps > 10:
            self.failed.set()
            raise OSError("the simulator is gone")
        return super()._step(tensordict)


def make_env(failed):
    env = Failing("Pendulum-v1")
    env.steps, env.failed = 0, failed
    return env


def is_silent(collector_class, wrap):
    failed = multiprocessing.Event()
    buffer = ReplayBuffer(storage=LazyTensorStorage(50))
    collector = collector_class(
        wrap(partial(make_env, failed)), frames_per_batch=4, replay_buffer=buffer
    )
    collector.start()
    reached = failed.wait(10)
    time.sleep(1)
    try:
        collector.async_shutdown()
    except Exception as error:
        print(f"{collector_class.__name__}: stopping raised {error!r}, as expected")
        return False
    assert reached, "the env never came to its failing step"
    print(f"{collector_class.__name__}: stopping returned, expected the env's error")
    return True


if __name__ == "__main__":
    silent = [is_silent(Collector, lambda f: f), is_silent(MultiSyncCollector, lambda f: [f])]
    if any(silent):
        print("DEFECT: the failure never reaches the caller")
        sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent, but for stderr"
# versions = "0.15.0"
# basis = "Docs are silent; `AsyncBatchedCollector` raises."
# workaround = "Watch that `buffer.write_count` grows."
# [checks]
# "silent-failure" = ["COLL-8 single-*/failure", "COLL-8 async-*/failure", "COLL-8 multi*/failure"]
