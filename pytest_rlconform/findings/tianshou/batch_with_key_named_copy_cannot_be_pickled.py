"""Unpickling or deep-copying a `Batch` with the key "copy" raises. With one row, the key is lost
without an error.
"""

import pickle
import sys

import numpy as np
from tianshou.data import Batch

keys = list(pickle.loads(pickle.dumps(Batch({"x": np.ones(1), "copy": np.ones(1)}))).keys())
print(f"one row comes back with the keys {keys}, expected ['x', 'copy']")
try:
    pickle.loads(pickle.dumps(Batch({"x": np.ones(2), "copy": np.ones(2)})))
except ValueError as error:
    print(f"two rows raise {error!r}")
if "copy" not in keys:
    print("DEFECT: the entry is taken for the constructor's option")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "2.1.0"
# basis = """
# A `Batch` built from a dict takes any string as a key, but `__setstate__` passes the entries to
# the constructor as keyword arguments.
# """
# workaround = "Give the key another name."
# [checks]
# "raises:*Error@__init__" = ["CKPT-4 batch*/pickle-key-named-copy"]
