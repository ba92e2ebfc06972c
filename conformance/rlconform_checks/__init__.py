"""The checks: for each family of rules a module, or a package with a module for each role."""

import importlib
import pkgutil
import sys

from pytest_rlconform.core.rules import check_of

FAMILIES = {
    "STEP": "step",
    "COLL": "coll",
    "NEST": "nest",
    "ASYNC": "async_",
    "WRITE": "write",
    "END": "end",
    "RESET": "reset",
    "ALIAS": "alias",
    "DATA": "data",
    "SEED": "seed",
    "LIFE": "life",
    "RING": "ring",
    "PRIO": "prio",
    "CKPT": "ckpt",
    "WRAP": "wrap",
    "RET": "ret",
}
# The order in which a package's modules are read. A rule's first check declares it.
_PARTS = ("envs", "wrappers", "buffers", "estimators", "collectors", "containers", "pools")


def gather(name: str) -> None:
    """Give a family's package the checks of its modules. It calls this as it is imported, so that
    they are read in order whichever one a script or a worker asks for."""
    package = sys.modules[name]
    present = {found.name for found in pkgutil.iter_modules(package.__path__)}
    for part in sorted(present, key=_PARTS.index):
        for key, value in vars(importlib.import_module(f"{name}.{part}")).items():
            if check_of(value) and vars(package).setdefault(key, value) is not value:
                raise ValueError(f"two checks in {name} are named {key}")
