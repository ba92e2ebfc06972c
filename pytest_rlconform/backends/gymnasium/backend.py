"""Gymnasium as a backend."""

from ...core.backend import Backend
from .releases import VERSIONS
from .variants import containers, envs, pools, wrappers

_ROLES = (
    envs,
    wrappers,
    containers,
    pools,
)


BACKEND = Backend(
    "gymnasium",
    [variant for role in _ROLES for variant in role.variants()],
    VERSIONS,
    adopt=wrappers.adopt,
)
