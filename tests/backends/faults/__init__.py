"""Faults to patch into the real libraries, beneath the adapters, which must not hide them.

As a plugin (`-p tests.backends.faults`), this applies the one named in RLCONFORM_FAULT.
"""

import os
import pkgutil
from importlib import import_module

from .registry import FAULTS

for found in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{found.name}")


def pytest_configure():
    FAULTS[os.environ["RLCONFORM_FAULT"]].apply()
