"""Mistakes that only a whole stream shows: rows that are lost, doubled or out of their place."""

from collections.abc import Iterator

import numpy as np

from ..core.rows import Array
from .mistake import Mistake, first, mistake, told
from .observations import ALIASED, COPY, KEEP_ORDER, SWAPPED
from .stamps import at, same_step
from .table import Table


def one_array(table: Table) -> Iterator[Mistake]:
    """Every row of a sub-env refers to the array that held its latest observation."""
    has_earlier = table.earlier >= 0
    repeats = has_earlier & same_step(at(table.start, table.earlier), table.start)
    if "next_observation" not in table.observations and 2 < repeats.sum() == has_earlier.sum():
        seen = f"every row of the sub-env holds {told(table.start, first(repeats))}"
        yield mistake(table, repeats, "aliased", ALIASED, seen, COPY)


def lanes(table: Table) -> Iterator[Mistake]:
    """In a batch by time and env, in either order, each lane must keep to one sub-env."""
    axes = [axis for axis, size in enumerate(table.shape) if size > 1]
    if len(axes) < 2:
        return
    env = np.full(table.shape, -1)
    env.flat[table.positions] = table.start.env

    def strays(time: int) -> Array:
        owner = np.take_along_axis(env, (env >= 0).argmax(time, keepdims=True), time)
        return np.asarray(env != owner).ravel()[table.positions]

    def changes(time: int) -> float:
        lanes = np.moveaxis(env, time, 0)
        return float(((lanes[1:] != lanes[:-1]) & (lanes[1:] >= 0) & (lanes[:-1] >= 0)).mean())

    by_axis = {axis: strays(axis) for axis in axes}
    if all(bad.any() for bad in by_axis.values()):
        bad = by_axis[min(axes, key=changes)]
        seen = f"it holds {told(table.start, first(bad))}, in a lane that began with another env"
        yield mistake(table, bad, "swapped", SWAPPED, seen, KEEP_ORDER)


def _repeats(table: Table) -> Array:
    one, other = table.neighbours
    repeats = np.zeros(table.size, bool)
    repeats[other] = same_step(at(table.start, one), at(table.start, other))
    return repeats


def order(table: Table, *, cuts: bool) -> Iterator[Mistake]:
    """With `cuts`, an episode may stop short."""
    start, before = table.start, at(table.start, table.earlier)
    restarts = (start.step == 0) & (start.episode == before.episode + 1)
    follows = same_step(before, start, later=1) | (restarts & (table.ends[table.earlier] | cuts))
    gaps = (table.earlier >= 0) & ~follows
    if not gaps.any():
        return

    def seen(bad: Array) -> str:
        return f"{told(start, first(bad))} comes after {told(before, first(bad))}"

    if (bad := _repeats(table)).any():
        fix = "Store each step once, and give each sub-env's probe a number of its own."
        twice = f"{told(start, first(bad))} is in an earlier row too"
        yield mistake(table, bad, "doubled", "Rows are doubled", twice, fix)
    same_episode = start.episode == before.episode
    backwards = np.where(same_episode, start.step < before.step, start.episode < before.episode)
    if (bad := gaps & backwards).any():
        fix = "Hand over a full ring from its oldest row, and a sample without stream=True."
        yield mistake(table, bad, "out-of-order", "Rows are out of order", seen(bad), fix)
    fix = "Store every step, also the first and the last of an episode."
    if restarts[gaps].all():
        fix += " If you reset in mid-episode, pass cuts=True."
    yield mistake(table, gaps, "lost", "Rows are lost", seen(gaps), fix)
