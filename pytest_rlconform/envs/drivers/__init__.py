"""A driver for each env API. It translates calls and judges the contract, and never repairs."""

import sys
from importlib import import_module
from typing import Any

from .driver import Driver

# A base class can only be in use if its library is imported, so no other library is loaded.
_BASES = (
    ("torchrl.envs", "EnvBase", "torchrl_env", "TorchRLDriver"),
    ("pettingzoo", "AECEnv", "pettingzoo_aec", "AECDriver"),
    ("pettingzoo", "ParallelEnv", "pettingzoo_parallel", "ParallelDriver"),
    ("gymnasium.vector", "VectorEnv", "gymnasium_vector", "VectorDriver"),
    ("gymnasium", "Env", "gymnasium_env", "GymnasiumDriver"),
)
KNOWN = ", ".join(f"{library}.{base}" for library, base, _, _ in _BASES)


def driver_for(env: Any) -> type[Driver] | None:
    for library, base, module, name in _BASES:
        if library in sys.modules and isinstance(env, getattr(sys.modules[library], base)):
            driver: type[Driver] = getattr(import_module(f".{module}", __name__), name)
            return driver
    return None
