"""All that differs between the supported releases of EnvPool."""

from collections.abc import Sequence
from typing import Any

import envpool
import numpy
from packaging.version import Version

from ...core.outcomes import Unsupported
from ..features import required

VERSIONS = {module.__name__: str(module.__version__) for module in (envpool, numpy)}
_RELEASE = Version(envpool.__version__).release


def seed_option(seed: int | Sequence[int]) -> dict[str, Any]:
    if not isinstance(seed, int) and _RELEASE < (0, 9, 1):
        raise Unsupported(f"envpool {envpool.__version__} takes no list of seeds")
    return {"seed": seed}


def require_reset_mask(pool: Any) -> None:
    required(pool.reset, options=None)


def make_task(task: str, **options: Any) -> Any:
    if task not in envpool.list_all_envs():
        raise Unsupported(f"envpool {envpool.__version__} has no {task}")
    if "frame_stack" in options and _RELEASE < (1, 1, 1):
        raise Unsupported(f"envpool {envpool.__version__} has no frame_stack=")
    return envpool.make(task, **options)
