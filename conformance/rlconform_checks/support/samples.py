"""Pure judges of what a buffer returned, against its model."""

from collections.abc import Container
from itertools import pairwise

import numpy as np

from pytest_rlconform.core.compare import assert_same_layout, show
from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.roles.buffer import Normaliser
from pytest_rlconform.core.rows import Array, Rows, is_under

from .ring_model import RingModel, Window
from .supply import PER_LANE


def numbers_in(rows: Rows, model: RingModel, where: str, scale: float = 1) -> Array:
    require("reward" in rows, "missing-key", f"{where}: reward is missing")
    rewards = rows["reward"]
    message = f"{where}: reward has shape {rewards.shape}, in a batch of shape {rows.shape}"
    require(rewards.shape == rows.shape, "wrong-shape", message)
    numbers = np.floor(rewards * scale) - 1
    if unknown := rewards[~((numbers >= 0) & (numbers < model.supply.size))].tolist():
        kind = "blank:row" if unknown[0] == 0 else "invented:row"
        raise Violation(kind, f"{where} has a row with reward {unknown[0]}, which was never added")
    return numbers.astype(int)


def judge_membership(numbers: Array, allowed: Container[int], model: RingModel, where: str) -> None:
    for number in np.unique(numbers).tolist():
        if number in allowed:
            continue
        if number in model.held:
            kind, words = "ineligible:row", "which the buffer declares that it skips"
        elif number in model.since_clear:
            kind, words = "stale:row", "which newer rows have replaced"
        elif number < model.cursors[number // PER_LANE]:
            kind, words = "cleared:row", "from before the buffer was cleared"
        else:
            kind, words = "invented:row", "which was never added"
        raise Violation(kind, f"{where} has {model.supply.name(number)}, {words}")


def as_declared(rows: Rows, model: RingModel, normaliser: Normaliser | None) -> Rows:
    conventions = model.conventions
    columns = {
        key: column.astype(conventions.casts.get((key, str(column.dtype)), column.dtype))
        for key, column in rows.columns.items()
    }
    if normaliser:
        for key, column in rows.select("observation", "next_observation").columns.items():
            shifted = column.astype(float) - normaliser.mean
            columns[key] = (shifted / normaliser.scale).astype(column.dtype)
        columns["reward"] = columns["reward"] / normaliser.scale
    return Rows(columns, rows.shape)


def judge_columns(got: Rows, expected: Rows, numbers: Array, model: RingModel, where: str) -> None:
    """Judge the columns of `expected`."""
    wanted = {key: v for key, v in expected.columns.items() if key not in model.conventions.lacks}
    assert_same_layout({key: got[key] for key in wanted if key in got}, wanted, where)
    for key, column in wanted.items():
        wrong = (got[key] != column).any(axis=tuple(range(1, column.ndim)))
        if is_under(key, "next_observation"):
            wrong &= model.keeps_next(numbers)
        if wrong.any():
            at = min(np.flatnonzero(wrong), key=lambda row: numbers[row])
            raise Violation(
                f"wrong:{key.partition('.')[0]}",
                f"{where}: at {model.supply.name(numbers[at])}, {key} is {show(got[key][at])}, "
                f"expected {show(column[at])}{model.supply.source_of(key, got[key][at])}",
            )


def slices_in(numbers: Array, ends: Array | None, where: str) -> list[Window]:
    if ends is None or not ends[-1]:
        raise Violation("unmarked:slice", f"{where} does not mark the end of its last slice")
    flat, stops = numbers.tolist(), (np.flatnonzero(ends) + 1).tolist()
    return [tuple(flat[start:stop]) for start, stop in zip([0, *stops], stops, strict=False)]


def judge_slices(slices: list[Window], model: RingModel, where: str) -> None:
    supply = model.supply
    for window in sorted(set(slices)):
        for before, after in pairwise(window):
            if after == before + 1 and supply.episode[before] == supply.episode[after]:
                continue
            if any(lane and (before, after) == (lane[-1], lane[0]) for lane in model.lanes):
                kind, words = "crossed:write-position", ": the newest row, and then the oldest"
            elif supply.episode[before] != supply.episode[after]:
                kind, words = "crossed:episode", ""
            else:
                kind, words = "broken:slice", ""
            message = f"a slice goes from {supply.name(before)} to {supply.name(after)}{words}"
            raise Violation(kind, f"{where}: {message}")


def judge_lengths(slices: list[Window], model: RingModel, where: str) -> None:
    supply, conventions = model.supply, model.conventions
    runs, longest = model.runs, conventions.slice_length
    for window in sorted(set(slices)):
        run = next(run for run in runs if window[0] in run)
        shortest = longest
        if conventions.shortest_slice and (window[0] == run[0] or window[-1] == run[-1]):
            shortest = conventions.shortest_slice
        elif not conventions.skips_short:
            shortest = min(longest, len(run))
        require(
            shortest <= len(window) <= longest,
            "wrong-length:slice",
            f"{where}: the slice from {supply.name(window[0])} has {len(window)} steps, expected "
            f"{'at least ' * (shortest < longest)}{shortest}; {len(run)} of its episode are stored",
        )
