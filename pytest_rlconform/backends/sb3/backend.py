"""Stable-Baselines3 as a backend."""

from ...core.backend import Backend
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
    adopt=wrappers.adopt,
)
