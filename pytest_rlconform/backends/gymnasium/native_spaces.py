"""From the container role's spaces and samples to Gymnasium's."""

from string import ascii_lowercase
from typing import Any

import numpy as np
from gymnasium import spaces

from ...core.roles.container import Space
from ..features import offered, required


def native_space(space: Space) -> Any:
    parts = {name: native_space(part) for name, part in space.parts.items()}
    low, high = (np.full(space.shape, bound, space.dtype) for bound in (space.low, space.high))
    dtype: Any = np.dtype(space.dtype).type
    match space.kind:
        case "box":
            return spaces.Box(low, high, space.shape, dtype)
        case "discrete":
            # Asked of the method, since the base class has always taken a dtype.
            typed = {} if dtype is np.int64 else required(spaces.Discrete.__init__, dtype=dtype)
            return spaces.Discrete(int(high - low + 1), start=int(low), **typed)
        case "multi-discrete":
            offset = required(spaces.MultiDiscrete, start=low) if low.any() else {}
            return spaces.MultiDiscrete(high - low + 1, dtype, **offset)
        case "multi-binary":
            return spaces.MultiBinary(space.shape)
        case "text":
            return spaces.Text(space.high, min_length=space.low, charset=ascii_lowercase)
        case "dict":
            return spaces.Dict(list(parts.items()))  # a list keeps its order
        case "tuple":
            return spaces.Tuple(parts.values())
        case "one-of":
            return offered(spaces, "OneOf")(parts.values())
        case "graph":
            nodes, edges, *_ = *parts.values(), None
            return spaces.Graph(nodes, edges)
    (feature,) = parts.values()
    return spaces.Sequence(feature, stack=space.kind == "stacked-sequence")


def native_sample(space: Space, sample: Any) -> Any:
    if space.kind == "dict":
        return {name: native_sample(part, sample[name]) for name, part in space.parts.items()}
    return spaces.GraphInstance(*sample) if space.kind == "graph" else sample


def space_holding(sample: Any) -> Any:
    """Of nested dicts of arrays, with the widest bounds."""
    if isinstance(sample, dict):
        return spaces.Dict({name: space_holding(part) for name, part in sample.items()})
    if sample.dtype.kind in "iu":
        limits = np.iinfo(sample.dtype)
        low, high = (np.full_like(sample, bound) for bound in (limits.min, limits.max))
        return spaces.Box(low, high, sample.shape, sample.dtype)
    if sample.dtype == bool:
        return spaces.Box(0, 1, sample.shape, sample.dtype)
    return spaces.Box(-np.inf, np.inf, sample.shape, sample.dtype)
