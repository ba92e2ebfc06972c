"""The kinds of info that a probe can report. Each follows from the stamp."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .stamp import Stamp

Info = dict[str, Any]


def _sparse(at: Stamp) -> Info:
    """Each key is missing in some sub-env, and is zero in another."""
    offered: list[Info] = [{"count": at.tag}, {"cost": at.tag / 4, "flag": True}, {"count": 0}]
    return {"tag": at.tag} | offered[(at.env + at.step) % 3]


def _first_then(first: Callable[[int], Any], others: Callable[[int], Any]) -> Callable[..., Info]:
    return lambda at: {"value": (others if at.env else first)(at.tag)}


INFOS: dict[str, Callable[[Stamp], Info]] = {
    "tag": lambda at: {"tag": at.tag},
    "empty-rows": lambda at: {"tag": at.tag} if (at.env + at.step) % 2 else {},
    "values": lambda at: {
        "float": at.tag + 2**-20,
        "large": 2**60 + at.tag,
        "bool": at.tag % 2 == 0,
        "numpy-bool": np.bool_(at.tag % 2),
        "numpy-number": np.float32(at.tag / 4),
        "text": "t" * at.env + str(at.tag),
        "list": [at.tag] * (at.env + 1),
        "none": None,
    },
    "arrays": lambda at: {"vector": np.arange(3) + at.tag, "matrix": np.eye(2) * at.tag / 4},
    "sparse": _sparse,
    "nested": lambda at: {"group": _sparse(at) | ({"inner": _sparse(at)} if at.step % 2 else {})},
    "none-then-number": _first_then(lambda _: None, int),
    "number-then-none": _first_then(int, lambda _: None),
    "int-then-float": _first_then(int, lambda tag: tag + 0.75),
    "float-then-int": _first_then(lambda tag: tag + 0.75, int),
    "int-then-float-arrays": _first_then(
        lambda tag: np.full(2, tag), lambda tag: np.full(2, tag + 0.75)
    ),
}
