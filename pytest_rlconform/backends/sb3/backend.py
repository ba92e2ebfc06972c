"""Stable-Baselines3 as a backend."""

from ...core.backend import Backend
from ..torch_process import survived_fork, use_one_thread
from .releases import VERSIONS
from .variants import buffers, collectors, envs, estimators, wrappers

_ROLES = (
    envs,
    wrappers,
    collectors,
    buffers,
    estimators,
)


BACKEND = Backend(
    "sb3",
    [variant for role in _ROLES for variant in role.variants()],
    VERSIONS,
    use_one_thread,
    survived_fork,
    adopt=wrappers.adopt,
)
