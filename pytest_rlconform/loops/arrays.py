"""From what a loop stored, in whatever holds it, to NumPy arrays by column."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.rows import Array
from ..errors import UsageError, unknown
from .probe import DICT

COLUMNS = (
    "observation",
    "action",
    "reward",
    "next_observation",
    "terminated",
    "truncated",
    "done",
    "episode_start",
    "valid",
)
_TIANSHOU = {"obs": "observation", "act": "action", "rew": "reward", "obs_next": "next_observation"}
_SB3 = {
    "observations": "observation",
    "actions": "action",
    "rewards": "reward",
    "next_observations": "next_observation",
    "dones": "terminated",  # a sample's leave out time limits
}
_FLAGS = ("terminated", "truncated", "done")


def _is_keyed(value: Any) -> bool:
    return hasattr(value, "keys")


def _keys(value: Any) -> set[Any]:
    return set(value.keys())


def numbers(value: Any, name: str) -> Array:
    """An array or a tensor on any device, or a list of those."""
    if hasattr(value, "detach"):
        tensor = value.detach().cpu()
        value = (tensor.float() if "bfloat" in str(tensor.dtype) else tensor).numpy()
    elif isinstance(value, list | tuple) and value and _holds_tensors(value[0]):
        value = [numbers(item, name) for item in value]
    elif isinstance(value, np.ndarray) and value.dtype == object and value.ndim:
        value = value.tolist()
    try:
        array = np.asarray(value)
    except ValueError:
        raise UsageError(f"the items of {name} differ in shape; concatenate them") from None
    if array.dtype.kind not in "biuf":
        raise UsageError(f"{name} must hold numbers, not {array.dtype.name} values")
    return array


def _holds_tensors(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and _holds_tensors(item[0])
    return hasattr(item, "detach")


def _entry(value: Any, key: str, name: str) -> Any:
    """Of a dict of arrays, or of each dict in a list."""
    if not _is_keyed(value):
        return [_entry(item, key, name) for item in value]
    if key not in _keys(value):
        raise UsageError(
            f"{name} has the keys {sorted(map(str, _keys(value)))}, but a probe's dict has "
            f"{list(DICT.leaves)}. Join the rows of several agents or envs into one batch."
        )
    return value[key]


def leaves(value: Any, name: str) -> dict[str, Array]:
    """An observation's arrays by key. A bare one has the empty key."""
    if not _holds_dicts(value):
        return {"": numbers(value, name)}
    return {key: numbers(_entry(value, key, name), f"{name}[{key!r}]") for key in DICT.leaves}


def _holds_dicts(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype == object and value.size > 0 and _holds_dicts(value.flat[0])
    return _holds_dicts(value[0]) if isinstance(value, list | tuple) and value else _is_keyed(value)


def _of_tensordict(data: Any) -> dict[str, Any]:
    def observation(part: Any) -> Any:
        if DICT.anchor in _keys(part):
            return part
        return part.get("observation" if "observation" in _keys(part) else "pixels", None)

    if observation(data) is None:
        raise UsageError(
            f"the TensorDict has no observation among {sorted(_keys(data))}. For other keys, or a "
            "group of agents, name each array, as in audit(observation=..., action=...)"
        )
    later = data["next"]
    return {
        "observation": observation(data),
        "action": data.get("action", None),
        "next_observation": observation(later),
        "valid": data.get(("collector", "mask"), None),
        **{name: later.get(name, None) for name in ("reward", *_FLAGS)},
    }


def _of_batch(batch: Any) -> dict[str, Any]:
    """A `Batch` keeps an empty one in the place of a column that it does not store."""
    names = _TIANSHOU | {flag: flag for flag in _FLAGS}
    stored = {names[key]: batch[key] for key in names.keys() & _keys(batch)}
    return {name: v for name, v in stored.items() if not _is_keyed(v) or _keys(v)}


def columns_of(data: Any) -> dict[str, Any]:
    """Of a TensorDict in TorchRL's layout, a Tianshou `Batch`, a sample of SB3's replay buffer, or
    a dict with our names."""
    if isinstance(data, tuple) and all(hasattr(data, field) for field in _SB3):
        return {name: getattr(data, field) for field, name in _SB3.items()}
    if not _is_keyed(data):
        raise UsageError(
            f"audit takes one TensorDict, Batch, SB3 sample or dict, not a {type(data).__name__}; "
            "name each array, as in audit(observation=..., action=...)"
        )
    if hasattr(data, "batch_size") and "next" in _keys(data):
        return _of_tensordict(data)
    if not isinstance(data, Mapping) and "obs" in _keys(data):
        return _of_batch(data)
    # A misspelt column must not go unchecked without a word.
    for name in _keys(data) - set(COLUMNS):
        raise unknown("column", str(name), COLUMNS)
    return {name: data[name] for name in _keys(data)}
