"""A `CachedReplayBuffer` that was pickled or loaded from HDF5 loses each episode that ends
afterwards: its parts no longer share its memory.
"""

import pickle
import sys

from tianshou.data import Batch, CachedReplayBuffer, ReplayBuffer


def add(buffer, value, *, ends):
    buffer.add(Batch(obs=[value], act=[0], rew=[0.0], terminated=[ends], truncated=[False]))


source = CachedReplayBuffer(ReplayBuffer(8), 1, 4)
add(source, 1, ends=False)
restored = pickle.loads(pickle.dumps(source))
for buffer in (source, restored):
    add(buffer, 2, ends=True)
expected, seen = source[:].obs.tolist(), restored[:].obs.tolist()
print(f"the source holds {expected}, and the restored buffer {seen}")
if seen != expected:
    print("DEFECT: the episode is lost")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = "Every buffer offers pickling and `save_hdf5`, and the others go on from there."
# workaround = "`restored.set_batch(restored._meta)` after loading."
# [checks]
# "*:row" = ["CKPT-2 cached/part-full-*", "CKPT-2 cached/wrapped-*", "CKPT-2 cached/mixed-*"]
