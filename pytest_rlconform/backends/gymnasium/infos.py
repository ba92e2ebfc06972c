"""Gymnasium's batches of infos."""

from typing import Any


def info_of(infos: Any, env: int) -> dict[str, Any]:
    """Each key holds a value for every sub-env, and `_key` says which of them count."""
    if isinstance(infos, list):  # as `DictInfoToList` gives them
        return dict(infos[env])
    return {
        key: info_of(values, env) if isinstance(values, dict) else values[env]
        for key, values in infos.items()
        if not key.startswith("_") and (f"_{key}" not in infos or infos[f"_{key}"][env])
    }
