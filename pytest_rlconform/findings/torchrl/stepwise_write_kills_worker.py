"""With `extend_buffer=False` and a batched env, a collector's worker dies at its first write."""

import sys

from torchrl.collectors import Collector, MultiSyncCollector
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import GymEnv, SerialEnv


def make_env():
    return SerialEnv(2, lambda: GymEnv("Pendulum-v1"))


def collect(collector_class, env):
    buffer = ReplayBuffer(storage=LazyTensorStorage(50))
    collector = collector_class(env, frames_per_batch=6, replay_buffer=buffer, extend_buffer=False)
    try:
        next(iter(collector))
        return buffer[:].numel()
    finally:
        collector.shutdown(raise_on_error=False)


if __name__ == "__main__":
    print(f"Collector stores {collect(Collector, make_env)} steps")
    try:
        print(f"MultiSyncCollector stores {collect(MultiSyncCollector, [make_env])} steps")
    except RuntimeError as error:
        if "process failed" not in str(error):
            raise
        print(f"MultiSyncCollector raised {error!r}, expected the same steps")
        print("DEFECT: the worker dies on a step-wise write")
        sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = "A documented option, which works in `Collector`, where it is deprecated."
# workaround = "Keep `extend_buffer=True`."
# [checks]
# "worker-died:RuntimeError" = [
#     "COLL-7 async-parallel/step-rank1-chunk3",
#     "COLL-7 multiasync-serial/step-rank1-chunk3",
#     "COLL-7 multisync-parallel/step-rank1-chunk3",
# ]
