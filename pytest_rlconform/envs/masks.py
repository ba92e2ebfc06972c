"""Find an action mask by the names that authors give one."""

import re
from collections.abc import Container, Mapping
from functools import lru_cache
from typing import Any

from .dials import Dial

METHODS = (
    "action_masks",
    "action_mask",
    "get_action_mask",
    "valid_action_mask",
    "legal_actions",
    "valid_actions",
)
_NAME = re.compile(
    r"(?:\w*_)?(?:action|move|legal|valid)s?_?masks?|masks?"
    r"|(?:legal|valid|allowed|avail(?:able)?)_?(?:actions|moves)",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def _is_mask_name(key: object) -> bool:
    return isinstance(key, str) and key[:1] != "_" and bool(_NAME.fullmatch(key))


def _named(tree: Mapping[Any, Any], found: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    for key, value in tree.items():
        if _is_mask_name(key):
            found.append((key, value))
        elif isinstance(value, dict):
            _named(value, found)
    return found


def plain_keys(info: Any) -> list[Any]:
    """Those that are no mask and hold none."""
    items = info.items() if isinstance(info, dict) else ()
    return [
        key
        for key, value in items
        if not _is_mask_name(key) and isinstance(value, int | float | str)
    ]


def find_mask(
    dial: Dial, tree: Mapping[Any, Any], not_masks: Container[str]
) -> tuple[str, Any] | None:
    """The first entry that has a mask's name and fits the dial. A bare "mask" comes last."""
    named = _named(tree, [])
    if len(named) > 1:
        named.sort(key=lambda entry: len(entry[0]) <= len("masks"))
    for name, found in named:
        mask = dial.read_mask(found, lists="mask" not in name.lower())
        # A bare "mask" that forbids everything is more likely about padding.
        if (
            mask is not None
            and name not in not_masks
            and not (name in ("mask", "masks") and forbids_all(mask))
        ):
            return name, mask
    return None


def forbids_all(mask: Any) -> bool:
    return all(map(forbids_all, mask.values())) if isinstance(mask, dict) else not mask.any()
