"""The rows of a batch: what is done to one must not reach the others.

Rows may share a generator, so a change to one row can shift the noise of the rest. A difference
counts only if it holds its direction under many streams of noise, which a shift does not.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from ...core.outcomes import Blocked, Outcome
from ...core.rows import Array
from .. import scripts
from ..calls import Call, as_extra
from ..faults import Fault
from ..frozen import Difference, Frozen, Path, differences, dotted, first_true, subscript, thaw
from ..sitting import Sitting

_STREAMS = 26  # a shift keeps one direction in as many with a chance of 3e-8 for each value
_LONGEST = 120
_Place = tuple[int, Path]  # a call, and a key


@dataclass
class _Tally:
    """For each element of one value, over the streams so far."""

    first: Difference
    suspect: Array
    up: Array
    down: Array
    steady: Array  # the plain run has had the same value every time

    def add(self, seen: Difference | None, rounds: int, tolerance: float) -> None:
        if seen is not None and seen.is_numeric and seen.first.shape == self.up.shape:
            beyond = seen.beyond(tolerance)
            self.up += beyond & (seen.second > seen.first)
            self.down += beyond & ~(seen.second > seen.first)
            self.steady &= seen.first == self.first.first
        else:
            self.steady[...] = False
        one_way = (
            (self.up == 0) | (self.down == 0) | (self.steady & (self.up + self.down == rounds))
        )
        self.suspect &= one_way & (2 * (self.up + self.down) >= rounds)


@dataclass
class _Trial:
    check: str
    kind: str
    when: str
    calls: list[Call]
    start: int  # the call from which on noise varies, and values are compared
    watched: Array  # by row
    past_ends: bool = True

    def with_stream(self, stream: int, end: int) -> list[Call]:
        calls = []
        for index, call in enumerate(self.calls[: end + 1]):
            if index >= self.start - 1 and index:
                # Counted among the calls of both runs, and so the same in both.
                calls.append(
                    Call("seed_generators", index + (stream * 1000 if index >= self.start else 0))
                )
            calls.append(call)
        return calls


def _has_an_end(frame: Frozen) -> bool:
    flags = (thaw(frame.get(name, False)) for name in ("terminated", "truncated"))
    return "reset" in frame or any(map(np.any, flags))


def _differences(sitting: Sitting, trial: _Trial, calls: list[Call]) -> dict[_Place, Difference]:
    own = [index for index, call in enumerate(trial.calls) if not call.extra]
    shared = [call for call in calls if not call.extra]
    tapes = (sitting.bench.record(calls, disturbed=side) for side in (False, True))
    pairs = [
        pair for call, *pair in zip(shared, *tapes, strict=True) if call.verb != "seed_generators"
    ]
    found = {}
    for index, pair in zip(own, pairs, strict=False):
        if any("legal" in frame or "raised" in frame for frame in pair):
            break
        if not trial.past_ends and index and any(map(_has_an_end, pair)):
            break
        for difference in differences(*pair) if index >= trial.start else ():
            path = difference.path
            by_row = difference.is_numeric and difference.first.shape[:1] == trial.watched.shape
            if by_row and sitting.bench.driver.is_its_own(path) and not sitting.ignores(path):
                found[index, path] = difference
    return found


def _with_totals(found: dict[_Place, Difference], end: int) -> dict[_Place, Difference]:
    """An effect that comes at another step in each stream still keeps its direction in the sum."""
    totals: dict[_Place, Difference] = {}
    for (_, path), seen in found.items():
        total = totals.setdefault((end, path), Difference(path, *np.zeros((2, *seen.first.shape))))
        if total.second.shape == seen.first.shape:
            total.second = total.second + np.nan_to_num(seen.second.astype(float) - seen.first)
    return found | totals


def _run(sitting: Sitting, trial: _Trial) -> bool:
    tolerance = max(sitting.plan.tolerance, 1e-5)
    end = whole = len(trial.calls)
    first = _differences(sitting, trial, trial.with_stream(1, end))
    sitting.cover(sum(call.verb == "step" for call in trial.calls), trial.check)
    found, tallies = _with_totals(first, whole), {}
    for place, seen in found.items():
        rows = trial.watched.reshape(-1, *[1] * (seen.first.ndim - 1))
        zeros = np.zeros(seen.first.shape, int)
        steady = np.full(zeros.shape, place[0] < whole)
        tallies[place] = _Tally(seen, seen.beyond(tolerance) & rows, zeros, zeros.copy(), steady)
    for rounds in range(1, 2 * _STREAMS + 1):
        for place, tally in tallies.items():
            tally.add(found.get(place), rounds, tolerance)
        tallies = {place: tally for place, tally in tallies.items() if tally.suspect.any()}
        for (index, path), tally in tallies.items():
            if (proven := tally.suspect & (tally.up + tally.down >= _STREAMS)).any():
                # Of a total, show the first step that added to it.
                places = [(index, path)] if index < whole else [p for p in first if p[1] == path]
                shown = next(p for p in places if (first[p].beyond(0) & proven).any())
                _report(sitting, trial, shown[0], first[shown], first[shown].beyond(0) & proven)
                return True
        if not tallies:
            break
        if rounds == 3:  # shifted noise is common, and mostly gone by now
            sitting.suspect(trial.check)
        # What is left after some streams is nearly always real, and the earliest will do.
        ends = [index for index, _ in tallies]
        end = max(ends) if rounds < 10 else min(ends)
        tallies = {place: tally for place, tally in tallies.items() if place[0] <= end}
        found = _with_totals(
            _differences(sitting, trial, trial.with_stream(rounds + 1, end)), whole
        )
    sitting.suspected = ()
    return False


def _report(sitting: Sitting, trial: _Trial, index: int, seen: Difference, elements: Array) -> None:
    element, first, second = seen.shown(elements)
    message = f"{dotted(seen.path)}{element} is {first}, but {second} {trial.when}"
    calls, driver = trial.with_stream(1, index), sitting.bench.driver
    # Noise that cannot be reached cannot be ruled out.
    unsure = driver.library != "torchrl" and not driver.generators()
    fault = Fault(trial.check, trial.kind, message, len(calls) - 1, seen.path, soft=unsure)
    write = partial(scripts.two_runs, element=subscript(first_true(elements)))
    sitting.report(fault, calls, write=write, signature=trial.kind)


def _spliced(action: Any, other: Any, row: int) -> Any:
    if isinstance(action, dict):
        return {key: _spliced(value, other[key], row) for key, value in action.items()}
    if isinstance(action, tuple):
        return tuple(map(partial(_spliced, row=row), action, other))
    if not isinstance(action, np.ndarray):
        raise Blocked("one row's action cannot be changed alone in this action space")
    mixed = action.copy()
    mixed[row] = other[row]
    return mixed


def _rows(sitting: Sitting) -> Iterator[tuple[int, Array]]:
    size = sitting.bench.driver.rows
    return ((row, np.arange(size) == row) for row in cycle([0, size - 1, size // 2]))


def _other_actions(
    sitting: Sitting, runs: list[list[Call]], *, past_ends: bool
) -> Iterator[_Trial]:
    for calls, others, (row, own) in zip(runs, [*runs[1:], runs[0]], _rows(sitting), strict=False):
        mixed = [
            replace(call, instead=_spliced(call.argument, other.argument, row))
            for call, other in zip(calls[1:], others[1:], strict=False)
        ]
        when = f"if only row {row} is given other actions"
        yield _Trial("ENV-16", "rows-interact", when, [calls[0], *mixed], 1, ~own, past_ends)


def _partial_resets(
    sitting: Sitting, runs: list[list[Call]], *, of_own_row: bool
) -> Iterator[_Trial]:
    bench = sitting.bench
    cuts = (4, 2, 7, 12) if bench.driver.resets_rows else ()
    for calls, cut, (row, own) in zip(runs, cuts, _rows(sitting), strict=False):
        cut, reset = min(len(calls) - 1, cut), Call("reset_rows", [row])
        if not of_own_row:
            disturbed = [*calls[:cut], replace(reset, extra=True), *calls[cut:]]
            when = f"after a reset of row {row}"
            yield _Trial("ENV-17", "touches-others", when, disturbed, cut + 1, ~own)
            continue
        # An episode's number may seed its row, so both runs must have had as many.
        ended = any(map(_has_an_end, bench.record(calls[:cut])[1:]))
        if bench.driver.generators(refresh=True) and cut > 1 and not ended:
            # The other rows start anew too, or it could be their state that reaches this one.
            rest = Call("reset_rows", np.flatnonzero(~own).tolist())
            longer = [calls[0], *as_extra(calls[1:cut]), rest, reset, *calls[cut:]]
            when = f"if row {row} took {cut - 1} steps before its reset"
            yield _Trial("ENV-17", "survives-reset", when, longer, cut + 1, own)


def _trials(sitting: Sitting) -> Iterator[_Trial]:
    """Each kind relies on what the ones before it have shown. A row that ends is reset."""
    length = min(_LONGEST, sitting.dossier.share)
    runs = [episode.calls(length) for episode in sitting.dossier.episodes[:8]]
    yield from _other_actions(sitting, runs[:5], past_ends=False)
    yield from _partial_resets(sitting, runs, of_own_row=False)
    yield from _other_actions(sitting, runs, past_ends=True)
    yield from _partial_resets(sitting, runs, of_own_row=True)


def run(sitting: Sitting) -> None:
    if sitting.bench.driver.rows < 2:
        return
    for trial in _trials(sitting):
        if _run(sitting, trial):
            other = "ENV-16" if trial.check == "ENV-17" else "ENV-17"
            sitting.excuse(Outcome.BLOCKED, f"rows already reach each other ({trial.check})", other)
            return
