"""With `split_trajs=True`, `MultiSyncCollector` adds an offset to each worker's trajectory ids
that differs from batch to batch, so one episode gets several ids.
"""

import multiprocessing
import sys

from torchrl.collectors import MultiSyncCollector
from torchrl.envs import GymEnv, StepCounter, TransformedEnv

multiprocessing.set_start_method("fork", force=True)


def make_env():
    return TransformedEnv(GymEnv("Pendulum-v1"), StepCounter(5))


makers = [make_env, make_env]
collector = MultiSyncCollector(makers, frames_per_batch=8, total_frames=80, split_trajs=True)
known, unknown = set(), []
for batch in collector:
    ids, steps = batch["collector", "traj_ids"][:, 0], batch["step_count"][:, 0, 0]
    unknown += [id for id in ids[steps > 0].tolist() if id not in known]
    known = set(ids.tolist())
collector.shutdown()
print(f"episodes that go on from the last batch, under an id that it did not have: {unknown}")

if unknown:
    print("DEFECT: the ids do not match the episodes")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The workers already draw ids from one pool, and without the option an episode keeps its id.
# """
# workaround = "Call `split_trajectories` on each batch yourself."
# [checks]
# "wrong:trajectory" = ["COLL-3 multisync-*/option-padded"]
