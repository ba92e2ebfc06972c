"""`add` raises if its rows pass the end of the ring a second time, and counts them as stored."""

import sys

import numpy as np
from cpprb import ReplayBuffer

for count in (7, 9):
    buffer = ReplayBuffer(4, {"x": {}})
    try:
        buffer.add(x=np.arange(count))
    except IndexError as error:
        print(f"DEFECT: {count} rows raised {error!r}; it counts {buffer.get_stored_size()} rows")
        sys.exit(1)
    print(f"{count} rows leave {buffer.get_all_transitions()['x'].ravel().tolist()}")

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "11.0.0"
# basis = "`add` names no limit, and takes a batch that exceeds the capacity by less."
# workaround = "Add at most the capacity at a time."
# [checks]
# "raises:IndexError@*" = ["RING-1 */twice-capacity"]
