"""Find and import backends by the names that users give."""

import pkgutil
import sys
import traceback
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from .core.backend import Backend
from .errors import UsageError, unknown

# Each library's backend has the name of its top-level module, and of our extra that installs it.
LIBRARIES = {
    "torchrl": "pytest_rlconform.backends.torchrl.backend:BACKEND",
    "tianshou": "pytest_rlconform.backends.tianshou.backend:BACKEND",
}
STACKS_ONLY = ("gymnasium", "sb3")
_BUNDLED = {"reference": "rlconform_reference.backend:BACKEND", **LIBRARIES}


def installed() -> list[str]:
    return [name for name in LIBRARIES if find_spec(name)]


def expand(name: str) -> list[str]:
    if ":" in name:
        return [name]
    if name.lower() == "installed":
        if not installed():
            raise UsageError(f"none of these libraries is installed: {', '.join(LIBRARIES)}")
        return installed()
    if name.lower() not in _BUNDLED:
        names = [*_BUNDLED, "installed"]
        raise unknown("backend", name, names, f"{', '.join(names)} or module:object")
    return [name.lower()]


def _load(name: str) -> Backend:
    if name in LIBRARIES and not find_spec(name):
        raise UsageError(f"the backend {name} needs its library: pip install {name}")
    try:
        # A host's filterwarnings=error must not turn a library's notice into a failed import.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            backend = pkgutil.resolve_name(_BUNDLED.get(name, name))
    except Exception as error:
        cause = "".join(traceback.format_exception(error, limit=-3))
        raise UsageError(f"the backend {name} cannot be imported:\n{cause}") from error
    if not isinstance(backend, Backend):
        kind = type(backend).__name__
        raise UsageError(f"{name} is a {kind}, not a pytest_rlconform.Backend")
    return backend


def load_backends(names: Sequence[str], folder: Path) -> dict[str, Backend]:
    """Backends by the name that asks for them. A `module:object` may lie in `folder`."""
    wanted = dict.fromkeys(expanded for name in names for expanded in expand(name))
    if any(":" in name for name in wanted) and str(folder) not in sys.path:
        sys.path.append(str(folder))
    backends = {name: _load(name) for name in wanted}
    owners: dict[str, str] = {}
    for name, backend in backends.items():
        if (owner := owners.setdefault(backend.name, name)) != name:
            raise UsageError(f"the backends {owner} and {name} are both named {backend.name}")
    return backends
