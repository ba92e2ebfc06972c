"""Find and import backends by the names that users give."""

import pkgutil
import sys
import traceback
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from .core.backend import Backend
from .errors import UsageError, unknown
from .isolation.heap import lasting

# By the name of our backend and of our extra: the library's top-level module.
LIBRARIES = {
    "torchrl": "torchrl",
    "tianshou": "tianshou",
    "gymnasium": "gymnasium",
    "sb3": "stable_baselines3",
    "envpool": "envpool",
    "cpprb": "cpprb",
}
STACKS_ONLY = ("gymnasium", "sb3")
_BUNDLED = {"reference": "rlconform_reference.backend:BACKEND"} | {
    name: f"pytest_rlconform.backends.{name}.backend:BACKEND" for name in LIBRARIES
}


@cache
def _registered() -> dict[str, str]:
    """Other packages' backends, which cannot take a bundled name."""
    points = entry_points(group="rlconform.backends")
    return {point.name.lower(): point.value for point in points if point.name not in _BUNDLED}


def installed() -> list[str]:
    return [*(name for name, module in LIBRARIES.items() if find_spec(module)), *_registered()]


def expand(name: str) -> list[str]:
    if ":" in name:
        return [name]
    if name.lower() == "installed":
        return installed()
    if name.lower() not in _BUNDLED and name.lower() not in _registered():
        names = [*_BUNDLED, *_registered(), "installed"]
        raise unknown("backend", name, names, f"{', '.join(names)} or module:object")
    return [name.lower()]


def load_backend(name: str, folder: Path) -> Backend:
    """A `module:object` may lie in `folder`, and may be a class for `backend_for`."""
    if name in LIBRARIES and not find_spec(LIBRARIES[name]):
        package = LIBRARIES[name].replace("_", "-")
        raise UsageError(f"the backend {name} needs its library: pip install {package}")
    if ".py:" in name:
        raise UsageError(f"a backend is named as module:object, so {name} must lose its .py")
    if ":" in name and str(folder) not in sys.path:
        sys.path.append(str(folder))
    target = name if ":" in name else _BUNDLED.get(name) or _registered()[expand(name)[0]]
    try:
        # A host's filterwarnings=error must not turn a library's notice into a failed import.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            backend = pkgutil.resolve_name(target)
    except Exception as error:
        cause = "".join(traceback.format_exception(error, limit=-3))
        raise UsageError(f"the backend {name} cannot be imported:\n{cause}") from error
    if isinstance(backend, type):
        from .adoption import backend_for  # which loads the class's library by this function

        return backend_for(backend)
    if not isinstance(backend, Backend):
        kind = type(backend).__name__
        raise UsageError(f"{name} is a {kind}, not a pytest_rlconform.Backend or a class")
    return backend


def load_backends(
    names: Sequence[str], folder: Path, *, thorough: bool = False
) -> dict[str, Backend]:
    """Backends by the name that asks for them."""
    wanted = dict.fromkeys(expanded for name in names for expanded in expand(name))
    with lasting():
        backends = {name: load_backend(name, folder).at_depth(thorough=thorough) for name in wanted}
    owners: dict[str, str] = {}
    for name, backend in backends.items():
        if (owner := owners.setdefault(backend.name, name)) != name:
            raise UsageError(f"the backends {owner} and {name} are both named {backend.name}")
    return backends
