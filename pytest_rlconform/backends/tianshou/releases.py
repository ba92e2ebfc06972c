"""All that differs between the supported releases of Tianshou."""

from typing import Any

import gymnasium
import numpy
import tianshou
from packaging.version import Version

from ...core.outcomes import Unsupported

VERSIONS = {module.__name__: module.__version__ for module in (tianshou, gymnasium, numpy)}
_RELEASE = Version(tianshou.__version__).release

if _RELEASE >= (2,):
    from tianshou.algorithm.algorithm_base import Policy as PolicyBase
else:
    from tianshou.policy import BasePolicy as PolicyBase

# Until 1.1 the collector's constructor resets the envs.
COLLECTOR_NEEDS_RESET = _RELEASE >= (1, 1)

__all__ = ["COLLECTOR_NEEDS_RESET", "VERSIONS", "PolicyBase", "keyed_writer"]


def keyed_writer(owner: Any) -> Any:
    if not hasattr(type(owner), "set_array_at_key"):
        raise Unsupported(f"tianshou {tianshou.__version__} has no set_array_at_key")
    return owner.set_array_at_key
