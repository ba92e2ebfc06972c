"""EnvPool as a backend."""

from ...core.backend import Backend
from .releases import VERSIONS
from .variants import pools

_ROLES = (pools,)


BACKEND = Backend("envpool", [variant for role in _ROLES for variant in role.variants()], VERSIONS)
