"""Mistakes in a row's action, reward and flags, and the rows that the stray values belong to."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from ..core.probe import reward_at
from ..core.rows import Array
from .mistake import Mistake, first, mistake, told
from .observations import ALIASED, COPY, KEEP_ORDER, SWAPPED
from .stamps import at, same_step
from .table import Table

# Whether what is stored in the second rows is true of the first.
Fits = Callable[[Any, Any], Array]
Origin = Literal["late", "early", "swapped"]
_ALL = slice(None)
_SAMPLE, _FARTHEST_LANE = 32, 1_024


class Claim(NamedTuple):
    """Columns that should fit their rows. `key` begins a mistake's signature."""

    key: str
    words: str
    fits: Fits


def _is_shifted(fits: Fits, rows: Array, holders: Array) -> bool:
    misses, misses_if_shifted = (~fits(rows, rows)).sum(), (~fits(rows, holders)).sum()
    return bool(misses > 1 and misses_if_shifted * 10 <= misses)


def _is_swapped(table: Table, fits: Fits, bad: Array) -> bool:
    """Whether one sub-env's values lie in other sub-envs' rows of the same time step."""
    env = table.start.env
    rows = np.flatnonzero(bad & (env == env[first(bad)]))[:_SAMPLE]
    row_at = np.full(math.prod(table.shape), -1)
    row_at[table.positions] = np.arange(table.size)
    lanes = np.arange(1, min(int((table.earlier < 0).sum()), _FARTHEST_LANE))
    strides = {1, *table.shape[1:][-1:]}
    distances = np.outer([*strides, *(-stride for stride in strides)], lanes).reshape(-1, 1)

    def found(offset: int) -> Array:
        """By distance and row."""
        holders = row_at.take(table.positions[rows] + distances + offset, mode="wrap")
        fitting = np.reshape(fits(np.resize(rows, holders.size), holders.ravel()), holders.shape)
        # A few rows may fit by chance, but in a swap the other side is wrong too.
        mutual = bad[holders] | (len(rows) >= _SAMPLE // 4)
        return np.asarray(fitting & mutual & (holders >= 0) & (env[holders] != env[rows]))

    near, by_chance = found(0), found(len(row_at) // 3).any(0).mean()
    # The distance varies where rows were left out, or the order changes from step to step.
    scattered = len(rows) > 3 and near.any(0).mean() > max(0.4, 3 * by_chance)
    return bool(scattered or (near.mean(1) >= 0.8).any())


def _origin(table: Table, fits: Fits, bad: Array) -> Origin | None:
    one, other = table.neighbours
    follows = same_step(at(table.start, one), at(table.start, other), later=1)
    before, after = one[follows], other[follows]
    if _is_shifted(fits, before, after):
        return "late"
    if _is_shifted(fits, after, before):
        return "early"
    return "swapped" if _is_swapped(table, fits, bad) else None


def _judge(table: Table, claims: list[Claim], seen: str, fix: str) -> Iterator[Mistake]:
    """The claims say the same of rows in their places, and differ in the columns that they move."""
    bad = ~claims[0].fits(_ALL, _ALL)
    if not bad.any():
        return
    row = first(bad)
    values = {name: column[row].squeeze().tolist() for name, column in table.columns.items()}
    seen = f"at {told(table.start, row)}, {seen.format(**values)}"
    for key, words, fits in claims:
        origin = _origin(table, fits, bad)
        if origin == "swapped":
            seen += f"; these are another sub-env's {words}"
            yield mistake(table, bad, "swapped", SWAPPED, seen, KEEP_ORDER)
        elif origin and key == "action+reward":
            seen += f"; the {words} are those of another step than the observation"
            yield mistake(table, bad, "aliased", ALIASED, seen, COPY)
        elif origin:
            seen += f"; each row holds the {'previous' if origin == 'late' else 'next'} step's"
            fix = "Store each value in the row of the observation that its step started from."
            if origin == "late" and key in ("terminated", "truncated", "done"):
                fix += " If it marks an episode's first row, pass it as episode_start."
            name = f"The {words} are off by one step"
            yield mistake(table, bad, f"shifted:{key}", name, seen, fix)
    key, words, _ = claims[0]
    yield mistake(table, bad, f"wrong:{key}", f"The {words} are wrong", seen, fix)


def actions_and_rewards(table: Table) -> Iterator[Mistake]:
    (digest, known), reward = table.reached, table.columns.get("reward")

    def leads_there(rows: Any, acting: Any) -> Any:
        return ~known[rows] | (table.digests_after(rows, acting) == digest[rows]).any(0)

    def was_paid(rows: Any, paying: Any) -> Any:
        paid = table.columns["reward"][paying] == reward_at(digest[rows])
        return ~known[rows] | paid | table.bootstrapped[paying]

    def agree(rows: Any, acting: Any, paying: Any) -> Any:
        due = reward_at(table.digests_after(rows, acting))
        return (due == table.columns["reward"][paying]).any(0) | table.bootstrapped[paying]

    both = Claim(
        "action+reward", "actions and rewards", lambda rows, other: agree(rows, other, other)
    )
    has_action, has_next = "action" in table.columns, "next_observation" in table.observations
    maybe = "It may be off by one step, from another sub-env, or changed after the step."
    if has_action and reward is not None and not has_next:
        claims = [
            Claim("action", "actions", lambda rows, other: agree(rows, other, rows)),
            Claim("reward", "rewards", lambda rows, other: agree(rows, rows, other)),
        ]
        # Where the stream shows which of the two is wrong, that one is named.
        if known.any() and leads_there(_ALL, _ALL).all():
            claims.reverse()
        seen = "the action {action} does not earn the reward {reward}"
        yield from _judge(table, [*claims, both], seen, f"Look at both. {maybe}")
    if has_action:
        seen = "the env did not receive the action {action}"
        fix = f"Store the action that you passed to step(). {maybe}"
        yield from _judge(table, [Claim("action", "actions", leads_there)], seen, fix)
    if reward is not None:
        seen = "the env did not pay the reward {reward}"
        fix = "If you scale or clip rewards, leave the column out."
        yield from _judge(table, [Claim("reward", "rewards", was_paid)], seen, fix)


def flags(table: Table, *, cuts: bool) -> Iterator[Mistake]:
    """With `cuts`, the loop may truncate an episode itself."""
    stored = {name: column != 0 for name, column in table.columns.items()}
    ends, script = table.ends, table.script
    terminated, truncated = ends & script.terminated, ends & script.truncated
    bad = stored.get("terminated", terminated) & ~terminated
    if bad.any() and ends[bad].all():
        step = told(table.start, first(bad))
        seen = f"a time limit ended the step from {step}, but terminated is set"
        fix = "Store terminated alone, not `terminated or truncated`: a target bootstraps here."
        name = "Truncation is stored as termination"
        yield mistake(table, bad, "truncation-as-termination", name, seen, fix)

    def fits(name: str, must: Array, may: Array, rows: Any, holders: Any) -> Any:
        return np.where(stored[name][holders], may[rows], ~must[rows])

    cutting = "If you cut episodes short yourself, pass cuts=True."
    is_first = table.start.step == 0
    follows_an_end = is_first & (table.start.episode > 0)  # a loop may begin with done = False
    # A library may report both flags at once as terminated alone, which gives the same targets.
    for name, must, may, fix in [
        ("terminated", terminated, terminated, "Store the flag that step() returned."),
        ("truncated", truncated & ~terminated, truncated | cuts, cutting),
        ("done", ends, ends | cuts, f"If it means terminated alone, pass it as that. {cutting}"),
        ("episode_start", follows_an_end, is_first, "It marks the row after each reset."),
    ]:
        if name in stored:
            claim = Claim(name, f"{name} flags", partial(fits, name, must, may))
            yield from _judge(table, [claim], f"{name} is {{{name}}}, which is not so", fix)
