"""`AsyncBatchedCollector` accepts `reset_at_each_iter=True` and never resets."""

import sys

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import AsyncBatchedCollector
from torchrl.envs import GymEnv, StepCounter, TransformedEnv

policy = TensorDictModule(torch.nn.Linear(3, 1), ["observation"], ["action"])
collector = AsyncBatchedCollector(
    [lambda: TransformedEnv(GymEnv("Pendulum-v1"), StepCounter())],
    policy=policy,
    frames_per_batch=4,
    total_frames=12,
    reset_at_each_iter=True,
    env_backend="threading",
)
firsts = [batch["step_count"][0].item() for batch in collector]
collector.shutdown()
print(f"the batches begin at the steps {firsts}, expected 0 each")

if any(firsts):
    print("DEFECT: the option has no effect")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = "It is documented to reset all envs at the start of every batch; the code only stores it."
# workaround = "Use `Collector` or `MultiSyncCollector`."
# [checks]
# "not-reset" = ["COLL-5 asyncbatched-*/restarts"]
