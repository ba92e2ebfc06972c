"""Declared spaces of every kind, and samples of them that reach their bounds."""

from dataclasses import replace
from typing import Any

import numpy as np

from pytest_rlconform.core.marks import parametrize
from pytest_rlconform.core.roles.container import Space

_NUMERIC = ("box", "discrete", "multi-discrete", "multi-binary")


def _of(kind: str, *parts: Space, low: int = 1, high: int = 3) -> Space:
    # Not in the order of the alphabet, by which a library may sort keys.
    return Space(kind, low, high, parts=dict(zip("zam", parts, strict=False)))


BOX = Space("box", [-2.5, 0, 1], [4, 0.5, 90], (3,), "float32")
IMAGE = Space("box", 3, 200, (2, 3), "uint8")
DISCRETE = Space("discrete", -2, 4)
MULTI_DISCRETE = Space("multi-discrete", [[1, -3], [0, 5]], [[4, 3], [6, 9]], (2, 2))
BITS = Space("multi-binary", shape=(2, 3), dtype="int8")
TEXT = Space("text", 0, 5)

KINDS = {
    "box": BOX,
    "scalar-box": Space("box", -1, 8, (), "float64"),
    "discrete": Space("discrete", 0, 4),
    "discrete-offset": DISCRETE,
    "discrete-narrow": Space("discrete", 3, 120, dtype="uint8"),
    "multi-discrete": Space("multi-discrete", 0, [2, 6, 4], (3,)),
    "multi-discrete-offset": MULTI_DISCRETE,
    "multi-discrete-narrow": Space("multi-discrete", 0, [99, 110, 90], (3,), "int8"),
    "multi-binary": BITS,
    "text": TEXT,
    "tuple": _of("tuple", BOX, DISCRETE, IMAGE),
    "tuple-of-equals": _of("tuple", DISCRETE, DISCRETE, DISCRETE),
    "dict": _of("dict", IMAGE, BOX, BITS),
    "nested": _of("dict", _of("tuple", DISCRETE, _of("dict", BOX, BITS)), IMAGE),
    "text-in-tuple": _of("tuple", TEXT, BOX),
    "text-in-dict": _of("dict", BOX, TEXT),
    "one-of": _of("one-of", BOX, DISCRETE, IMAGE),
    "one-of-narrow": _of("one-of", IMAGE, BITS),
    "one-of-text": _of("one-of", TEXT, BOX),
    "one-of-tuple": _of("one-of", _of("tuple", DISCRETE, DISCRETE, DISCRETE), BOX),
    "one-of-dict": _of("one-of", _of("dict", DISCRETE, BOX), IMAGE),
    "one-of-in-dict": _of("dict", _of("one-of", BOX, DISCRETE), BITS),
    "sequence": _of("sequence", DISCRETE, low=0),
    "sequence-in-tuple": _of("tuple", _of("sequence", BOX), DISCRETE),
    "stacked-sequence": _of("stacked-sequence", IMAGE),
    "stacked-sequence-of-discrete": _of("stacked-sequence", DISCRETE),
    "stacked-sequence-of-dict": _of("stacked-sequence", _of("dict", BOX, DISCRETE)),
    "graph": _of("graph", IMAGE, Space("discrete", 0, 4)),
    "graph-offset": _of("graph", DISCRETE, DISCRETE),
    "graph-without-edges": _of("graph", BOX),
    "graph-in-dict": _of("dict", _of("graph", BOX, BOX), DISCRETE),
}


# One of each way in which a batched space is derived.
each_drawn = parametrize(
    "kind", ["box", "discrete", "multi-discrete", "multi-binary", "text", "tuple", "dict"]
)


def shifted(space: Space, by: int) -> Space:
    """With other bounds, wherever it has numeric ones."""
    if space.kind in ("box", "discrete", "multi-discrete"):
        return replace(space, low=np.add(space.low, by), high=np.add(space.high, 2 * by))
    return replace(space, parts={name: shifted(part, by) for name, part in space.parts.items()})


def _stacked(samples: list[Any]) -> Any:
    if isinstance(samples[0], dict):
        return {key: _stacked([sample[key] for sample in samples]) for key in samples[0]}
    return np.stack(samples)


def _numbers(space: Space, number: int) -> Any:
    low, high = (np.broadcast_to(bound, space.shape) for bound in (space.low, space.high))
    share = (0.37 * number + 0.29 * np.arange(low.size).reshape(low.shape)) % 1
    value = (low, high)[number] if number < 2 else low + share * (high - low)
    return np.array(value if space.dtype.startswith("float") else np.round(value), space.dtype)[()]


def sample(space: Space, number: int) -> Any:
    """Sample 0 lies on the lower bounds, 1 on the upper, and the others between."""
    if space.kind in _NUMERIC:
        return _numbers(space, number)
    parts = list(space.parts.values())
    length = int(_numbers(space, number))
    match space.kind:
        case "text":
            return ("zabcy" * number)[number - 1 :][:length]
        case "dict":
            return {name: sample(part, number) for name, part in space.parts.items()}
        case "tuple":
            return tuple(sample(part, number + at) for at, part in enumerate(parts))
        case "one-of":
            return np.int64(number % len(parts)), sample(parts[number % len(parts)], number)
    first, *others = ([sample(part, number + at) for at in range(length)] for part in parts)
    if space.kind != "graph":
        return tuple(first) if space.kind == "sequence" else _stacked(first)
    if not others or length == 1:
        return _stacked(first), None, None
    links = np.array([[node, (node + 1) % length] for node in range(length)], np.int32)
    return _stacked(first), _stacked(others[0]), links
