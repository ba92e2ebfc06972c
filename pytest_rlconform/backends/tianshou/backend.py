"""Tianshou as a backend."""

from ...core.backend import Backend, Role
from ..torch_process import survived_fork, use_one_thread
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


BACKEND = Backend(
    "tianshou",
    [variant for role in _ROLES for variant in role.variants()],
    VERSIONS,
    use_one_thread,
    survived_fork,
    adopt=wrappers.adopt,
    role_warm_ups={
        Role.COLLECTOR: buffers.warm_up,
        Role.BUFFER: buffers.warm_up,
        Role.ESTIMATOR: estimators.warm_up,
    },
)
