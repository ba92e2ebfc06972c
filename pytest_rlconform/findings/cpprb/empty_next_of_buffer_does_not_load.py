"""With `next_of`, loading the transitions of an empty buffer raises."""

import io
import sys

from cpprb import ReplayBuffer

source, restored = (ReplayBuffer(4, {"obs": {}}, next_of="obs") for _ in range(2))
file = io.BytesIO()
source.save_transitions(file)
file.seek(0)
try:
    restored.load_transitions(file)
except IndexError as error:
    print(f"DEFECT: loading raised {error!r}")
    sys.exit(1)
print("it loads")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "11.0.0"
# basis = "The same file loads without `next_of`, and with `safe=False`."
# workaround = "Do not load an empty file."
# [checks]
# "raises:IndexError@*" = ["CKPT-4 *next-of/cleared-files", "CKPT-4 *next-of/unused-files"]
