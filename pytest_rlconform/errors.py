"""Bad usage, which every interface reports with exit code 4."""

import difflib
from collections.abc import Iterable


class UsageError(ValueError):
    pass


def unknown(kind: str, name: str, known: Iterable[str], choices: str = "") -> UsageError:
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, cutoff=0.5)
    hint = f" Nearest: {', '.join(by_lower_case[near] for near in nearest)}." if nearest else ""
    choices = choices or ", ".join(by_lower_case.values())
    return UsageError(f"unknown {kind} {name!r}.{hint} Choose from {choices}.")
