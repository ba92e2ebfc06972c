"""With `set_truncated=True`, the multi-process collectors mark a later batch's last step as
`truncated` but not as `done`.
"""

import multiprocessing
import sys

from torchrl.collectors import MultiSyncCollector
from torchrl.envs import GymEnv, StepCounter, TransformedEnv

multiprocessing.set_start_method("fork", force=True)


def make_env():
    return TransformedEnv(GymEnv("Pendulum-v1"), StepCounter(3))


collector = MultiSyncCollector([make_env], frames_per_batch=4, total_frames=8, set_truncated=True)
_, second = (batch["next"].clone() for batch in collector)
collector.shutdown()
done, truncated = (second[key].ravel().tolist() for key in ("done", "truncated"))
print(f"in the second batch, truncated is {truncated} and done is {done}")

if done != truncated:
    print("DEFECT: the cut is missing from done")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "0.15.0"
# basis = """
# The option is documented to set `truncated` and the corresponding `done`; `Collector` does.
# """
# workaround = "Recompute `done` as `terminated | truncated`."
# [checks]
# "wrong:done" = ["END-5 multi*/chunk-*-yielded"]
