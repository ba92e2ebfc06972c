"""A multi-process collector over a batched env lays its buffer out for whole rollouts, so with
`extend_buffer=False` the worker dies at its first write. `Collector` takes the same arguments."""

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
