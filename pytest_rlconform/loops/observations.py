"""Mistakes that a row's observations show."""

from collections.abc import Iterator

import numpy as np

from ..core.probe import reward_at
from ..core.rows import Array
from .mistake import Mistake, first, mistake, told
from .stamps import same_step
from .table import Table

SWAPPED = "Sub-envs are swapped"
KEEP_ORDER = "Keep one order of sub-envs in every column, also after a partial reset or a sort."
ALIASED = "Observation and next observation are aliased"
COPY = (
    "Copy the observation when you store it, and store it before `obs = next_obs`. An env or a "
    "wrapper may reuse its array."
)


def unreadable(table: Table) -> Iterator[Mistake]:
    for name, (_, _, blank, garbled) in table.observations.items():
        if blank.any():
            seen = f"{name} is all zeros, which the probe never returns"
            fix = "Hand over, and sample from, only the part of the buffer that has been written."
            yield mistake(table, blank, "blank", "A row was never written", seen, fix)
        if garbled.any():
            seen = f"{name} is nothing that the probe returns, or its parts are of different steps"
            fix = "Store every part of the observation at once, without scaling or rounding it."
            yield mistake(table, garbled, "garbled", "An observation is garbled", seen, fix)


def _advice_for_aliased(table: Table, bad: Array) -> str:
    if "next_observation" in table.observations and bad.mean() < 0.5 < table.ends[bad].mean():
        return (
            "Keep each episode's final observation. A buffer that drops it on purpose, as with "
            "Tianshou's ignore_obs_next, is audited without next_observation."
        )
    return COPY


def _aliased(table: Table) -> Iterator[Mistake]:
    if later := table.observations.get("next_observation"):
        bad = same_step(table.start, later.stamps)
        seen = f"both hold {told(table.start, first(bad))}"
    else:
        # The last observation of an episode, in the row of the step that led to it.
        columns, start = table.columns, table.start
        flags = [
            columns[name] != 0 for name in ("terminated", "truncated", "done") if name in columns
        ]
        arrived = np.any(flags, 0) if flags else False
        if "reward" in columns:
            arrived = columns["reward"] == reward_at(start.digest)
        bad = arrived & (start.step == table.script.length)
        seen = f"observation is {told(start, first(bad))}, which this row's step led to"
    if bad.any():
        yield mistake(table, bad, "aliased", ALIASED, seen, _advice_for_aliased(table, bad))


def _past_the_end(table: Table) -> Iterator[Mistake]:
    start, past = table.start, table.start.step >= table.script.length
    if not past.any():
        return
    filler: Array = start.step == table.script.length
    if later := table.observations.get("next_observation"):
        filler &= later.stamps.step == 0
    elif "reward" in table.columns:
        filler &= table.columns["reward"] == 0
    else:
        filler &= not (start.step > table.script.length).any()
    if filler.any():
        seen = (
            f"it starts from {told(start, first(filler))}, the last observation of its episode. "
            "That call to step() only reset the env, and ignored the action"
        )
        fix = "Leave out the row after each episode's end, or use same-step autoreset."
        name = "The filler row of next-step autoreset is stored"
        yield mistake(table, filler, "filler-row", name, seen, fix)
    seen = f"it starts from {told(start, first(past))}, when that episode was over"
    fix = "Reset when a step is terminated or truncated, and act on what reset() returns."
    yield mistake(table, past, "past-end", "The loop goes on after an episode's end", seen, fix)


def misjoined(table: Table, *, terminal_next: bool) -> Iterator[Mistake]:
    """Without `terminal_next`, a terminated row may end in the next episode's first observation."""
    yield from _aliased(table)
    start, later = table.start, table.observations.get("next_observation")
    if later is None:
        yield from _past_the_end(table)
        return
    end = later.stamps

    def seen(bad: Array) -> str:
        return f"it goes from {told(start, first(bad))} to {told(end, first(bad))}"

    if (bad := start.env != end.env).any():
        yield mistake(table, bad, "swapped", SWAPPED, seen(bad), KEEP_ORDER)
    yield from _past_the_end(table)
    restarted = table.ends & (end.step == 0) & (end.episode == start.episode + 1)
    unused = restarted & table.script.terminated
    if (bad := restarted if terminal_next else restarted & ~unused).any():
        fix = "Store the episode's final observation, which same-step autoreset puts in the info."
        if not (bad & ~unused).any():
            fix += " If you never use a terminated row's, pass terminal_next=False."
        name = "The reset observation is stored as the episode's last"
        yield mistake(table, bad, "reset-as-last", name, seen(bad), fix)
    if (bad := ~restarted & ~same_step(start, end, later=1)).any():
        name = "The next observation does not follow from the observation"
        fix = "Carry each step's observation over to the next step, and each reset's."
        if ((end.episode == start.episode) & (end.step > start.step))[bad].all():
            fix += " If rows span several steps on purpose, audit with n-step and frame skip off."
        yield mistake(table, bad, "not-next", name, seen(bad), fix)
