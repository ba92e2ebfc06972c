"""Between rows and Tianshou's batches."""

from typing import Any

from tianshou.data import Batch

from ...core.rows import Leaves, Rows, flatten, is_under, join, nest

_NATIVE = {
    "observation": "obs",
    "action": "act",
    "reward": "rew",
    "next_observation": "obs_next",
    "terminated": "terminated",
    "truncated": "truncated",
    # Tianshou keeps the info of the step, and has no place of its own for a trajectory id.
    "next_info.tag": "info.tag",
    "trajectory": "info.trajectory",
}


def native_path(key: str) -> str:
    name = next(name for name in _NATIVE if is_under(key, name))
    return _NATIVE[name] + key.removeprefix(name)


def leaves_of(value: Any, prefix: str = "") -> Leaves:
    if not isinstance(value, Batch):
        return {prefix: value}
    return {
        k: v
        for name, child in value.items()
        for k, v in leaves_of(child, join(prefix, name)).items()
    }


def to_rows(batch: Any) -> Rows:
    columns = {
        name + path.removeprefix(native): column
        for path, column in leaves_of(batch).items()
        for name, native in _NATIVE.items()
        if is_under(path, native)
    }
    return Rows(columns, batch.rew.shape)


def from_rows(rows: Rows) -> Any:
    return from_row(rows.columns)


def from_row(row: Leaves) -> Any:
    return Batch(nest({native_path(key): value for key, value in row.items()}))


def observations(array: Any, key: str) -> Rows:
    """A vector env returns one array, which holds dicts if the observations are dicts."""
    if array.dtype != object:
        return Rows({key: array}, array.shape[:1])
    return Rows.of([flatten(observation, key) for observation in array])
