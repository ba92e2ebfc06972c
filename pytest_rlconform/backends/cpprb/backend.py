"""cpprb as a backend."""

from ...core.backend import Backend
from .releases import VERSIONS
from .variants import buffers, estimators

_ROLES = (
    buffers,
    estimators,
)


BACKEND = Backend("cpprb", [variant for role in _ROLES for variant in role.variants()], VERSIONS)
