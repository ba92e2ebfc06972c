"""Prioritised samples follow the priorities, and their weights undo the bias."""

import numpy as np

from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import signed
from pytest_rlconform.core.probe import LONG
from pytest_rlconform.core.roles.replay import Offers
from pytest_rlconform.core.rules import rule

from ..support.priorities import (
    judge_any_weights,
    judge_frequencies,
    judge_weights,
    levels,
    prioritise,
    prioritise_drawn,
    reprioritise,
)
from ..support.replays import FILLING, Make, Write, explore_moves, fills, named, sampling, writers
from ..support.tracker import FILLS, LENGTH, Tracker

prioritised = needs(Offers.PRIORITIES)
SPREAD = levels(1, 16, 4)


@rule("PRIO-1")
@prioritised
@fills
def test_rows_are_sampled_by_priority(rl_make_buffer: Make, fill: int) -> None:
    """Rows are sampled in proportion to priority raised to alpha.

    A slice goes by its first row. A right buffer fails a count with probability below 1e-9.
    """
    tracker = Tracker(rl_make_buffer, fill)
    for pattern in (SPREAD, levels(9, 0.25)):
        prioritise(tracker, pattern)
        judge_frequencies(tracker)


@rule("PRIO-1", case="zero")
@prioritised
def test_priority_of_zero(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, FILLS["part-full"], script=LONG)
    prioritise_drawn(tracker, tracker.draw(), levels(0, 3))
    judge_frequencies(tracker)


@rule("PRIO-1", case="given")
@needs(Offers.GIVEN_PRIORITIES)
def test_priorities_given_with_the_rows(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer)
    for _ in range(2):
        rows = tracker.fresh(7, "extend, with priorities, by")
        numbers = rows["reward"].astype(int) - 1
        tracker.buffer.extend_with(rows, SPREAD(numbers))
        tracker.model.prioritise(numbers, SPREAD(numbers))
        judge_frequencies(tracker)


@rule("PRIO-2")
@prioritised
@writers
@parametrize("highest", ["stored", "lowered", "overwritten"])
def test_new_row_has_the_highest_priority(rl_make_buffer: Make, write: Write, highest: str) -> None:
    """A new row is as likely as one with the highest priority (stored now, or ever seen, as
    declared).

    Priorities start at 1, and clearing a buffer forgets those that it has seen.
    """
    tracker = Tracker(rl_make_buffer, LENGTH if highest == "overwritten" else 5, script=LONG)
    prioritise(tracker, levels(25, 2, 1))
    if highest == "lowered":
        prioritise(tracker, levels(4, 2, 1))
    # Some row of the highest priority stays throughout, so that "stored now" has one meaning.
    for _ in range(4 if highest == "overwritten" else 2):
        write(tracker, 2)
    judge_frequencies(tracker)


@rule("PRIO-2", case="cleared")
@prioritised
def test_new_row_after_clearing(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, 5, script=LONG)
    prioritise(tracker, levels(100))
    tracker.clear()
    tracker.extend(5)
    prioritise(tracker, levels(4, 1))
    tracker.extend(5)
    judge_frequencies(tracker)


@rule("PRIO-2", case="late-update")
@needs(Offers.GUARDED_PRIORITIES)
def test_late_update_spares_new_rows(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, LENGTH - 2)
    drawn = tracker.draw()
    tracker.extend(5)
    tracker.history.append("give the earlier sample priority 1/16")
    prioritise_drawn(tracker, drawn, levels(1 / 16))
    judge_frequencies(tracker)


@rule("PRIO-3")
@prioritised
@named(
    "history",
    {
        "lowest-is-one": [(1, 16, 4)],
        "all-above-one": [(4, 36, 9)],
        "some-below-one": [(0.25, 4, 1)],
        "lowest-was-raised": [(0.25, 4, 1), (1, 16, 4)],
    },
)
def test_weights_follow_the_probabilities(
    rl_make_buffer: Make, history: list[tuple[float, ...]]
) -> None:
    """Importance weights follow from the current sampling probabilities and beta.

    They are scaled so that the greatest in the buffer, or in the batch, is 1, as declared.
    """
    tracker = Tracker(rl_make_buffer, FILLS["part-full"], script=LONG)
    for priorities in history:
        prioritise(tracker, levels(*priorities))
    judge_weights(tracker)


@rule("PRIO-3", case="lowest-was-overwritten")
@prioritised
def test_weights_forget_overwritten_rows(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, LENGTH, script=LONG)
    oldest = [lane[0] for lane in tracker.model.lanes]
    prioritise(tracker, lambda numbers: np.where(np.isin(numbers, oldest), 0.25, SPREAD(numbers)))
    tracker.extend(3 if tracker.conventions.highest == "ever" else 1)
    judge_weights(tracker)


@rule("PRIO-3", case="mixed")
@sampling(Offers.PRIORITIES)
def test_weights_after_any_calls(rl_make_buffer: Make) -> None:
    explore_moves(rl_make_buffer, [reprioritise, *FILLING], judge_any_weights)


def _prefill(tracker: Tracker, steps: int) -> None:
    tracker.buffer.prefill(tracker.fresh(steps, "build on a storage that holds"))


@rule("PRIO-4")
@prioritised
@parametrize(
    "write",
    [
        param(Tracker.extend, id="extend"),
        param(Tracker.add, id="add"),
        param(Tracker.merge, id="merge", marks=needs(Offers.MERGE)),
        param(_prefill, id="prefill", marks=needs(Offers.PREFILL)),
    ],
)
def test_every_row_has_a_priority(rl_make_buffer: Make, write: Write) -> None:
    """Every row in the storage has a priority, however it got there."""
    tracker = Tracker(rl_make_buffer)
    write(tracker, FILLS["part-full"])
    tracker.judge_samples()
    judge_frequencies(tracker)


def _ready(make: Make) -> Tracker:
    """With weights on which all ways of normalising agree, since that is for PRIO-3."""
    tracker = Tracker(make, FILLS["part-full"], script=LONG)
    prioritise(tracker, SPREAD)
    return tracker


@rule("PRIO-5", case="new-beta")
@prioritised
def test_new_beta_takes_effect(rl_make_buffer: Make) -> None:
    """Sampler options and later changes to them act the same on single and vector buffers.

    Each is judged against the same model.
    """
    tracker = _ready(rl_make_buffer)
    for beta in (1.0, 0.0):
        tracker.set_beta(beta)
        with signed("ignored:beta"):
            judge_weights(tracker)


@rule("PRIO-5", case="new-alpha")
@needs(Offers.NEW_ALPHA)
def test_new_alpha_takes_effect(rl_make_buffer: Make) -> None:
    tracker = _ready(rl_make_buffer)
    tracker.history.append("set alpha to 1.2")
    tracker.model.alpha = 1.2
    tracker.buffer.set_alpha(1.2)
    tracker.extend(2)
    with signed("ignored:alpha"):
        judge_frequencies(tracker)


@rule("PRIO-5", case="normalising")
@prioritised
def test_normalising_of_weights_is_as_asked(rl_make_buffer: Make) -> None:
    tracker = _ready(rl_make_buffer)
    with signed("ignored:normalising"):
        for _ in range(16):  # a batch of one tells the ways apart, unless its priority is lowest
            judge_weights(tracker, 1)
