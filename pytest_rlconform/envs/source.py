"""Values and key paths as Python source. Users' text goes through `repr`, and so stays text."""

import math
import pickle
from typing import Any

import cloudpickle
import numpy as np

from .frozen import Path


class Stacked(int):
    """A position along the last batch dimension of a tensordict or spec."""


def expression(path: Path) -> str:
    """A frame's keys are the variables of a replay script."""
    keys = (
        f"[..., {key:d}]" if isinstance(key, Stacked) else f"[{literal(key)}]" for key in path[1:]
    )
    return str(path[0]) + "".join(keys) if path else ""


def literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        items = literal(value.tolist())
        reshape = "" if value.size else f".reshape({value.shape})"
        return f"np.array({items}, {str(value.dtype)!r}){reshape}"
    if isinstance(value, np.number):
        return f"np.{value.dtype}({literal(value.item())})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if type(value) is dict:
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if type(value) is list:
        return f"[{', '.join(map(literal, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if value is None or type(value) in (bool, int, float, str, bytes):
        return repr(value)
    return f"pickle.loads({cloudpickle.dumps(value, pickle.DEFAULT_PROTOCOL)!r})"
