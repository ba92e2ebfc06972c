"""Tianshou as a backend."""

from ...core.backend import Backend
from .releases import VERSIONS
from .variants import buffers, collectors, containers, envs, estimators, wrappers

_ROLES = (
    envs,
    wrappers,
    collectors,
    buffers,
    estimators,
    containers,
)


def _warm_up() -> None:
    buffers.warm_up()
    estimators.warm_up()


BACKEND = Backend(
    "tianshou",
    [variant for role in _ROLES for variant in role.variants()],
    VERSIONS,
    _warm_up,
    adopt=wrappers.adopt,
)
