"""A probe's spaces as Gymnasium's, and their values as rows."""

from collections.abc import Sequence
from inspect import signature
from itertools import zip_longest
from typing import Any

import numpy as np
from gymnasium import spaces

from ..core.actions import CHOICES
from ..core.bounds import Bounds, action_bounds, observation_bounds
from ..core.forms import LIMIT, TEXT_ALPHABET, Leaf
from ..core.irregular import KINDS, Whole, uneven_shape
from ..core.outcomes import Unsupported
from ..core.probe import Probe
from ..core.rows import Array, Leaves, Rows, flatten, join
from .features import offered

_ACTION_KEYS = ("turn", "grip", "push")  # not in the order into which `Dict` sorts them
_IRREGULAR = tuple(getattr(spaces, n) for n in ("Sequence", "Graph", "OneOf") if hasattr(spaces, n))


def bounded(leaf: Leaf, bounds: Bounds) -> Any:
    low, high = bounds
    if leaf.kind == "box":
        return spaces.Box(low, high, leaf.shape, low.dtype.type)
    if leaf.kind == "multi-binary":
        return spaces.MultiBinary(leaf.shape if leaf.shape[1:] else leaf.size)
    kind: Any = spaces.MultiDiscrete if leaf.shape else spaces.Discrete
    unusual: dict[str, Any] = {"start": low[()]} if low.any() else {}
    if leaf.dtype != "int64":
        unusual["dtype"] = low.dtype.type
    if lacking := unusual.keys() - signature(kind).parameters:
        raise Unsupported(f"in this release, {kind.__name__} has no {min(lacking)}=")
    return kind(high - low + 1, **unusual)


def _irregular(kind: str, env: int) -> Any:
    item = spaces.Box(0, LIMIT, (4,))
    if kind == "uneven":
        return spaces.Box(0, LIMIT, uneven_shape(env))
    if kind == "one-of":
        return offered(spaces, "OneOf")([item, spaces.Box(0, LIMIT, (2, 2), np.int64)])
    if kind == "graph":
        return spaces.Graph(item, spaces.Discrete(4))
    return spaces.Sequence(item, stack=kind == "stacked-sequence")


def composed(tree: Any) -> Any:
    if isinstance(tree, dict):
        return spaces.Dict({key: composed(child) for key, child in tree.items()})
    if isinstance(tree, tuple):
        return spaces.Tuple(map(composed, tree))
    return tree


def observation_space(probe: Probe) -> Any:
    def space(leaf: Leaf) -> Any:
        if leaf.kind == "text":
            return spaces.Text(40, charset=TEXT_ALPHABET)
        if leaf.kind in KINDS:
            return _irregular(leaf.kind, probe.env)
        return bounded(leaf, observation_bounds(leaf, probe.slack))

    return composed(probe.form.tree({p: space(leaf) for p, leaf in probe.form.leaves.items()}))


def action_space(probe: Probe) -> Any:
    leaf = probe.action
    if leaf.kind == "text":
        return spaces.Text(8)
    if leaf.kind not in ("dict", "tuple"):
        return bounded(leaf, action_bounds(leaf))
    parts = {key: spaces.Discrete(CHOICES) for key in _ACTION_KEYS}
    return composed(parts if leaf.kind == "dict" else tuple(parts.values()))


def native_actions(space: Any, actions: Array) -> Any:
    """A batch of actions, as the batched form of one sub-env's `space` holds it."""
    if isinstance(space, spaces.Dict):
        return dict(zip(_ACTION_KEYS, actions.T, strict=True))
    if isinstance(space, spaces.Tuple):
        return tuple(actions.T)
    return tuple(map(str, actions)) if isinstance(space, spaces.Text) else actions


def plain_action(action: Any) -> Any:
    if isinstance(action, dict):
        return [action[key] for key in _ACTION_KEYS]
    return int(action) if isinstance(action, str) else action


def observation_leaves(space: Any, observation: Any, key: str) -> Leaves:
    whole = isinstance(space, _IRREGULAR)
    return {key: Whole(observation)} if whole else flatten(observation, key)


def _columns(space: Any, batch: Any, key: str) -> Leaves:
    children: Sequence[Any]
    if isinstance(space, spaces.Dict) and isinstance(batch, dict):
        children = [(name, (space.spaces.get(name), child)) for name, child in batch.items()]
    elif isinstance(space, spaces.Tuple) and isinstance(batch, tuple):
        children = list(enumerate(zip_longest(space.spaces, batch)))
    elif isinstance(space, (spaces.Text, *_IRREGULAR)) or getattr(batch, "dtype", "") == "O":
        # These come as one value for each sub-env.
        each = batch if np.iterable(batch) else ()
        return Rows.of([observation_leaves(space, value, key) for value in each]).columns
    else:
        return flatten(batch, key)
    columns: Leaves = {}
    for name, (part, child) in children:
        columns |= _columns(part, child, join(key, str(name)))
    return columns


def observation_rows(space: Any, batch: Any, key: str, size: int) -> Rows:
    """From a batch of the observations of one sub-env's `space`."""
    return Rows(_columns(space, batch, key), (size,))
