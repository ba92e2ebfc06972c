"""Observations with no fixed layout. Each is held whole, as one object in its column."""

from typing import Any

import numpy as np

from .rows import flatten
from .stamp import Stamp

KINDS = ("uneven", "sequence", "stacked-sequence", "one-of", "graph")


class Whole:
    """Equal to another if their parts have the same places, dtypes, shapes and values."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.parts = {path: np.array(part) for path, part in flatten(value).items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Whole) and self._content() == other._content()

    def __repr__(self) -> str:
        return repr([part.tolist() for part in self.parts.values()])

    def _content(self) -> dict[str, Any]:
        return {path: (part.dtype, part.tolist()) for path, part in self.parts.items()}


def stamp_fields(value: Any) -> list[Any] | None:
    """From a whole observation, which may come in an array of one object."""
    while isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    parts = value.parts.values() if isinstance(value, Whole) else ()
    holders = (part for part in parts if part.size >= 4 and part.dtype.kind in "iuf")
    return next((holder.ravel()[:4].tolist() for holder in holders), None)


def uneven_shape(env: int) -> tuple[int, int]:
    """Alike in the first dimension, which NumPy cannot even hold as an array of objects."""
    return 4, env + 1


def irregular(kind: str, stamp: Stamp) -> Whole:
    """The layout changes from sub-env to sub-env, and except in "uneven" from step to step."""
    count = (stamp.env + stamp.step) % 3 + 1
    items = np.array([stamp] * count, np.float32) + np.arange(count, dtype=np.float32)[:, None]
    links = np.arange(count)
    values = {
        "uneven": np.resize(items[0], uneven_shape(stamp.env)),
        "sequence": tuple(items),
        "stacked-sequence": items,
        "one-of": (0, items[0]) if count % 2 else (1, np.reshape(stamp, (2, 2))),
        "graph": (items, links + 1, np.stack([links, links[::-1]], axis=1)),
    }
    return Whole(values[kind])
