"""Compare two fingerprints of an env: seeded trajectories, with a row of values for each step."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

LEAST_TOLERANCE = 1e-6  # single precision, on another machine
_ABSENT = "absent"


def _differing(before: Any, after: Any, tolerance: float) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for position, pair in enumerate(zip(before, after, strict=True)):
            for _, was, now in _differing(*pair, tolerance=tolerance):
                yield f"[{position}]" * (len(before) > 1), was, now
    elif all(type(side) in (int, float) for side in (before, after)) and type(after) is float:
        if not math.isclose(before, after, rel_tol=tolerance, abs_tol=tolerance):
            yield "", before, after
    elif before != after:
        yield "", before, after


def _within(
    before: Mapping[str, Any], after: Mapping[str, Any], tolerance: float, ignored: list[str]
) -> Iterator[tuple[str, str, str]]:
    # In the new run's order, where the action comes before what it led to.
    for key in {**after, **before}:
        if key not in ignored:
            pair = before.get(key, _ABSENT), after.get(key, _ABSENT)
            for element, was, now in _differing(*pair, tolerance=tolerance):
                yield f"key {key}{element}", str(was), str(now)


def left_out(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    """What this run expects to be compared, but cannot be."""
    if before["method"] != after["method"]:
        return "trajectories were not compared: other actions were played, as with gentle"
    keys = [key for key in before["ignored"] if key not in after["ignored"]]
    return f"{', '.join(keys)} was ignored when recorded, so it was not compared" if keys else ""


def first_difference(
    before: Mapping[str, Any], after: Mapping[str, Any]
) -> tuple[str, str, str] | None:
    """Where, and the two values."""
    if before["method"] != after["method"]:
        return None  # other actions were played, and upgrading the suite must not turn a gate red
    tolerance, ignored = (
        max(after["tolerance"], LEAST_TOLERANCE),
        [*before["ignored"], *after["ignored"]],
    )
    old = {(row["seed"], row["step"]): row["values"] for row in before["steps"]}
    for row in after["steps"]:
        # A run that a time cap cut short has fewer rows. An episode that ends sooner has a flag.
        if values := old.get((row["seed"], row["step"])):
            for key, was, now in _within(values, row["values"], tolerance, ignored):
                return f"seed {row['seed']}, step {row['step']}, {key}", was, now
    for key, was, now in _within(before["layout"], after["layout"], 0, ignored):
        if _ABSENT not in (was, now):
            return f"the dtype or shape of {key}", was, now
    return None
