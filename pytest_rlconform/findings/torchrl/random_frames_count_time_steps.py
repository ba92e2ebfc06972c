"""A collector that owns a buffer of rank 2 counts `init_random_frames` in time steps, so the
random phase is as many times too long as there are envs.
"""

import sys

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import GymEnv, SerialEnv

policy = TensorDictModule(lambda seen: torch.zeros_like(seen[..., :1]), ["observation"], ["action"])
buffer = ReplayBuffer(storage=LazyTensorStorage(100, ndim=2))
env = SerialEnv(2, lambda: GymEnv("Pendulum-v1"))
options = {"frames_per_batch": 8, "total_frames": 24, "init_random_frames": 8}
list(Collector(env, policy, replay_buffer=buffer, **options))
random = int(buffer[:]["action"].count_nonzero())
print(f"{random} random frames, expected 8")

if random != 8:
    print("DEFECT: the policy takes over late")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "`init_random_frames` is documented as a number of frames, and is one without a buffer."
# workaround = "Divide it by the number of envs."
# [checks]
# "wrong:warm-up" = ["COLL-2 single-serial/warm-up-owned"]
