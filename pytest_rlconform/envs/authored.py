"""The author's own policy and recorded actions."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UsageError
from ..files import read_text
from .calls import Episode
from .faults import their_traceback
from .target import resolve


def load_policy(policy: Callable[..., Any] | str | None, folder: Path) -> Callable[..., Any] | None:
    if not isinstance(policy, str):
        return policy
    try:
        found: Callable[..., Any] = resolve(policy, folder)[1]
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"the policy {policy} did not load:\n{their_traceback(error)}") from None
    if not callable(found):
        raise UsageError(
            f"the policy {policy} must name a function, as module:name or file.py:name"
        )
    return found


def _read(path: Path) -> Any:
    try:
        if path.suffix.lower() == ".npy":
            return np.load(path, allow_pickle=False)
        return json.loads(read_text(path))
    except UsageError:
        raise
    except (OSError, ValueError, EOFError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None


def load_episodes(recorded: Any, folder: Path) -> list[Episode]:
    """From a list of actions, or from one or more of {"seed": 3, "actions": [...]}."""
    if recorded is None:
        return []
    name = "the recorded actions"
    if isinstance(recorded, str | Path):
        name = str(path := folder / Path(recorded).expanduser())
        recorded = _read(path)
    entries = [recorded] if isinstance(recorded, Mapping) else recorded
    if not _is_list(entries):
        raise UsageError(f"{name}: expected a list of actions or of episodes, and not an empty one")
    if not any(isinstance(entry, Mapping) and "actions" in entry for entry in entries):
        if isinstance(recorded, Mapping):
            raise UsageError(f'{name}: an episode is {{"seed": 3, "actions": [...]}}')
        entries = [{"actions": recorded}]
    episodes = []
    for number, entry in enumerate(entries, 1):
        is_episode = isinstance(entry, Mapping) and _is_list(entry.get("actions"))
        if not is_episode or entry.keys() - {"seed", "actions"}:
            raise UsageError(
                f'{name}: episode {number} is not like {{"seed": 3, "actions": [...]}}'
            )
        seed = entry.get("seed", 0)
        if not isinstance(seed, int | float | np.integer) or not 0 <= seed < 2**63 or seed % 1:
            raise UsageError(f"{name}: the seed of episode {number}, {seed!r}, is no whole number")
        episodes.append(Episode(int(seed), list(entry["actions"])))
    return episodes


def _is_list(value: Any) -> bool:
    return (isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0) and len(value) > 0
