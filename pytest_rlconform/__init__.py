"""A conformance suite for reinforcement learning plumbing. PYTEST_DONT_REWRITE

Every pytest run imports this package, so the public names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .added import *  # noqa: F403
    from .api import *  # noqa: F403
    from .envs.api import *  # noqa: F403
    from .loops.api import *  # noqa: F403
else:
    # In this order, so that a backend's workers do not load what certifying needs.
    _APIS = (".api", ".loops.api", ".added", ".envs.api")

    def __getattr__(name: str) -> Any:
        apis = (import_module(module, __name__) for module in _APIS)
        if name == "__all__":
            return [public for api in apis for public in api.__all__]
        for api in () if name.startswith("_") else apis:
            if name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
