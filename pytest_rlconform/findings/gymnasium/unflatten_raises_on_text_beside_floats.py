"""`unflatten` raises on what `flatten` gave, for a `Tuple` or `Dict` that holds a `Text` and a
float `Box`.
"""

import sys

import numpy as np
from gymnasium.spaces import Box, Text, Tuple, flatten, unflatten

space = Tuple([Text(3), Box(0, 1, (1,))])
flat = flatten(space, ("ab", np.ones(1, np.float32)))
print(f"flattened to {flat!r}")
try:
    print(unflatten(space, flat))
except TypeError as error:
    print(f"DEFECT: unflatten raised {error!r}")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "1.4.0"
# basis = """
# `unflatten` is documented to reverse `flatten`. The joined array holds floats, and the text's
# part is used as indices without the cast that `OneOf` makes.
# """
# workaround = "Unflatten the text's slice apart, cast to integers."
# [checks]
# "raises:TypeError@*" = ["DATA-1 spaces-flatten/text-in-*"]
