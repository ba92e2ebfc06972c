"""Text that is saved to HDF5, as a buffer's `save_hdf5` does, comes back as bytes."""

import sys
import tempfile
from pathlib import Path

from tianshou.data import Batch, ReplayBuffer

buffer = ReplayBuffer(1)
step = Batch(obs=0, act=0, rew=0.0, terminated=False, truncated=False, info={"goal": "door"})
buffer.add(step)
with tempfile.TemporaryDirectory() as folder:
    buffer.save_hdf5(str(Path(folder, "buffer.h5")))
    restored = ReplayBuffer.load_hdf5(str(Path(folder, "buffer.h5")))
print(f"saved {buffer.info.goal[0]!r}, loaded {restored.info.goal[0]!r}")

if restored.info.goal[0] != buffer.info.goal[0]:
    print("DEFECT: the text no longer equals what was saved")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "2.1.0"
# basis = """
# `to_hdf5` means to pickle arrays of objects, and does once any entry is None. h5py takes an array
# that is all text without complaint, and nothing decodes it again.
# """
# workaround = "Pickle the buffer, or decode the text after loading."
# [checks]
# "wrong-dtype" = ["CKPT-4 batch*/hdf5-*text"]
