"""Building a buffer adds an `add_shape` entry to each of the caller's dicts in `env_dict`."""

import sys

from cpprb import ReplayBuffer

env_dict = {"obs": {"shape": 3}}
ReplayBuffer(4, env_dict)
print(f"env_dict is now {env_dict}")
if list(env_dict["obs"]) != ["shape"]:
    print("DEFECT: the caller's dict was changed")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "silent"
# versions = "11.0.0"
# basis = "The constructor copies `env_dict` to spare it, but only one level deep."
# workaround = "Pass `copy.deepcopy(env_dict)`."
# [checks]
# "modified:argument" = ["ALIAS-3 */arguments-*-build"]
