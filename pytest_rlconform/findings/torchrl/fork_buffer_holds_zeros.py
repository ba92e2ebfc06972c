"""Under fork, a multi-process collector's `LazyTensorStorage` has the right length and
holds zeros."""

import multiprocessing
import sys

from torchrl.collectors import MultiSyncCollector
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import GymEnv


def make_env():
    return GymEnv("Pendulum-v1")  # an observation holds a cosine and a sine, so it is never zero


if __name__ == "__main__":
    multiprocessing.set_start_method("fork", force=True)
    buffer = ReplayBuffer(storage=LazyTensorStorage(50))
    collector = MultiSyncCollector([make_env], frames_per_batch=4, replay_buffer=buffer)
    try:
        next(iter(collector))
        norms = buffer["observation"][:, :2].norm(dim=-1)
    finally:
        collector.shutdown()
    print(f"lengths of (cos, sin) in the buffer: {norms.tolist()}, expected four ones")
    if ((norms - 1).abs() > 1e-3).any():
        print("DEFECT: the buffer counts rows that hold no observation")
        sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "The collector's own error messages recommend fork."
# workaround = "Spawn, or `LazyMemmapStorage`."
# [checks]
# "blank:observation" = ["STEP-7 multisync-plain/fork"]
