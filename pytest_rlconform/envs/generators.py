"""The random generators that an env could be drawing from: the global ones, and its own."""

import pickle
import random
import sys
from collections import deque
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from gymnasium import Space

from .frozen import ATOMS

_MOST_OBJECTS = 3000
_NOT_ENTERED = (type, ModuleType, FunctionType, Space, np.ndarray, *ATOMS)


# Replay scripts hold the source of the next two, so they use no other name of this module.
def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def seed_generators(generators: list, seed: int) -> None:  # type: ignore[type-arg]
    for number, generator in enumerate(generators, seed * 1000):
        if hasattr(generator, "bit_generator"):
            generator.bit_generator.state = type(generator.bit_generator)(number).state
        elif hasattr(generator, "manual_seed"):
            generator.manual_seed(number)
        else:
            generator.seed(number)


def state_of(generator: Any) -> bytes:
    if hasattr(generator, "manual_seed"):
        return bytes(generator.get_state().numpy())
    return pickle.dumps(getattr(getattr(generator, "bit_generator", None), "state", generator))


def generators_of(env: Any) -> dict[str, Any]:
    """By the expression that reaches each, nearest first."""
    kinds: tuple[type, ...] = (np.random.Generator, np.random.RandomState, random.Random)
    kinds += (sys.modules["torch"].Generator,) if "torch" in sys.modules else ()
    found, seen, queue = {}, {id(env)}, deque([("env", env)])
    while queue and len(seen) < _MOST_OBJECTS:
        name, value = queue.popleft()
        if isinstance(value, kinds):
            if not isinstance(value, random.SystemRandom):
                found[name] = value
            continue
        if isinstance(value, dict):
            parts = {f"[{key!r}]": v for key, v in value.items() if type(key) in (str, int)}
        elif isinstance(value, list | tuple):
            parts = {f"[{position}]": item for position, item in enumerate(value)}
        else:
            parts = {f".{key}": item for key, item in getattr(value, "__dict__", {}).items()}
        for step, part in parts.items():
            if id(part) not in seen and not isinstance(part, _NOT_ENTERED):
                seen.add(id(part))
                queue.append((name + step, part))
    return found
