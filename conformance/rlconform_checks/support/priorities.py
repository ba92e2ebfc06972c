"""Give rows priorities, and judge frequencies and importance weights against the model."""

import math
from collections.abc import Callable

import numpy as np

from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.rows import Array

from .tracker import Drawn, Tracker

Pattern = Callable[[Array], Array]  # priorities, from the numbers of rows
DRAWS = 4_000
_BATCHES = 8
FALSE_ALARM = 1e-9  # of one judgement of frequencies


def levels(*priorities: float) -> Pattern:
    """These priorities in turn."""
    return lambda numbers: np.array(priorities, float)[numbers % len(priorities)]


def prioritise_drawn(tracker: Tracker, drawn: Drawn, pattern: Pattern) -> None:
    tracker.buffer.prioritise(drawn.draw.index, pattern(drawn.numbers))
    tracker.model.prioritise(drawn.numbers, pattern(drawn.numbers))


def prioritise(tracker: Tracker, pattern: Pattern) -> None:
    """As a learner does, with the indices that come with samples."""
    given = sorted(set(pattern(np.array(tracker.model.held)).tolist()))
    tracker.history.append(f"set priorities {given}")
    for drawn in tracker.draws_of_every_row():
        prioritise_drawn(tracker, drawn, pattern)


def reprioritise(tracker: Tracker, choice: int) -> None:
    """A move of the state machine."""
    if tracker.model.eligible:
        tracker.history.append(f"give a sample of 4 priorities 0.5 and {2 + choice}")
        prioritise_drawn(tracker, tracker.draw(4), levels(0.5, 2 + choice))


def _first_rows(drawn: Drawn) -> Array:
    return np.array([window[0] for window in drawn.slices])


def judge_frequencies(tracker: Tracker) -> None:
    """Count each row, and each set of rows with one priority. The tolerance is Bernstein's, which
    also holds for stratified draws, with a union bound over the counts."""
    model = tracker.model
    starts = np.array(model.starts)
    chances = model.mass(starts) / model.mass(starts).sum()
    drawn = [_first_rows(tracker.draw(DRAWS // _BATCHES)) for _ in range(_BATCHES)]
    counts = np.bincount(np.concatenate(drawn), minlength=model.supply.size)[starts]
    priorities = model.priorities[starts]
    groups = {model.supply.name(number): starts == number for number in starts}
    groups |= {f"every row of priority {p:g}": priorities == p for p in np.unique(priorities)}
    log = math.log(2 * len(groups) / FALSE_ALARM)
    for name, members in groups.items():
        chance, count = min(chances[members].sum(), 1), counts[members].sum()
        tolerance = math.sqrt(2 * log * DRAWS * chance * (1 - chance)) + 2 * log / 3
        require(
            abs(count - DRAWS * chance) <= tolerance,
            "wrong:frequency",
            f"{tracker.story}: {name} is drawn {count} times in {DRAWS}, expected "
            f"{DRAWS * chance:.0f} ± {tolerance:.0f} for priority {priorities[members][0]:g} and "
            f"alpha {model.alpha}",
        )


def judge_weights(tracker: Tracker, count: int = 64) -> None:
    model, drawn = tracker.model, tracker.draw(count)
    got, firsts = drawn.draw.weights, np.repeat(_first_rows(drawn), list(map(len, drawn.slices)))
    if got is None or got.shape != firsts.shape:
        raise Violation("wrong-shape", f"{tracker.story}: a sample lacks one weight for each row")
    by_batch = tracker.conventions.normalised_by == "batch"
    expected = (
        model.mass(firsts) / model.mass(firsts if by_batch else model.held).min()
    ) ** -model.beta
    if wrong := np.flatnonzero(~np.isclose(got, expected, rtol=1e-3, atol=0)).tolist():
        at = min(wrong, key=lambda row: firsts[row])
        raise Violation(
            "wrong:weight",
            f"{tracker.story}: {model.supply.name(firsts[at])}, of priority "
            f"{model.priorities[firsts[at]]:g}, has weight {got[at]:.4g}, expected "
            f"{expected[at]:.4g} for alpha {model.alpha} and beta {model.beta}, where the "
            f"{tracker.conventions.normalised_by}'s greatest weight is 1",
        )


def judge_any_weights(tracker: Tracker) -> None:
    if tracker.model.eligible:
        judge_weights(tracker)
