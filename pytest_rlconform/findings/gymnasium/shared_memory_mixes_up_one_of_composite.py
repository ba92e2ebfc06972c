"""Reading shared memory for a `OneOf` whose choice is a `Tuple` gives each sub-env one field of
all the sub-envs, in place of its own sample. With a `Dict` it raises.
"""

import sys

from gymnasium.spaces import Discrete, OneOf, Tuple
from gymnasium.vector import utils

space = OneOf([Tuple([Discrete(9), Discrete(9)])])
written = [(1, 2), (3, 4)]
memory = utils.create_shared_memory(space, 2)
for env, value in enumerate(written):
    utils.write_to_shared_memory(space, env, (0, value), memory)
read = [tuple(map(int, value)) for _, value in utils.read_from_shared_memory(space, memory, 2)]
print(f"wrote {written}, read {read}")
if read != written:
    print("DEFECT: sub-envs and fields are swapped")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "1.4.0"
# basis = """
# `OneOf` takes any spaces, and creating and writing its shared memory recurse into them. Only the
# reader takes each choice's batch for an array.
# """
# workaround = "`AsyncVectorEnv(shared_memory=False)`."
# [checks]
# "missing-key" = ["DATA-1 spaces-shared-memory/one-of-tuple"]
# "outside-space" = ["DATA-3 spaces-shared-memory/one-of-tuple"]
# "raises:KeyError@*" = [
#     "DATA-1 spaces-shared-memory/one-of-dict",
#     "DATA-3 spaces-shared-memory/one-of-dict",
# ]
