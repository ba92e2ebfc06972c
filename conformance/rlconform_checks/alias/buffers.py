"""A buffer shares no memory with its caller, its checkpoints or other buffers."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from pytest_rlconform.core.compare import assert_same_leaves
from pytest_rlconform.core.forms import BOX, Form, Leaf
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import signed
from pytest_rlconform.core.probe import LONG
from pytest_rlconform.core.roles.replay import Offers, Saves
from pytest_rlconform.core.rows import Leaves, Rows
from pytest_rlconform.core.rules import rule

from ..support.priorities import judge_weights, levels, prioritise
from ..support.replays import Make, basic, every_way, saving, storing
from ..support.tracker import EVERY_COLUMN, FILLS, LENGTH, Tracker

PART = FILLS["part-full"]
MIXED = Form("mixed", {"pos": Leaf(), "mode": Leaf("discrete", (), "int64")})


@rule("ALIAS-1", case="sample")
@basic()
def test_sample_of_a_buffer_stays_as_it_was(rl_make_buffer: Make) -> None:
    """Data handed to the caller does not change on later calls, unless the backend declares that
    it reuses memory."""
    tracker = Tracker(rl_make_buffer, PART)
    if rl_make_buffer.has(Offers.PRIORITIES):
        prioritise(tracker, levels(1, 16, 4))
    draw = tracker.draw().draw
    handed = draw.rows.columns | {
        name: value
        for name, value in [("index", draw.index), ("weights", draw.weights)]
        if isinstance(value, np.ndarray)
    }
    snapshot = deepcopy(handed)
    tracker.extend(LENGTH)
    tracker.draw()
    with signed("overwritten:sample"):
        assert_same_leaves(handed, snapshot, "a sample, after an extend and another sample")


@rule("ALIAS-3", case="arguments")
@storing()
@parametrize("call", [param("build", marks=needs(Offers.SCHEMA)), "add", "extend"])
@parametrize("form", [param(BOX, id="box"), param(MIXED, id="dict", marks=needs(Offers.DICTS))])
def test_buffer_leaves_its_arguments_alone(rl_make_buffer: Make, call: str, form: Form) -> None:
    """A call does not modify its arguments, unless documented as in-place."""
    watched: list[tuple[Callable[[], Leaves], Leaves]] = []

    def watch(name: str, arguments: Callable[[], Leaves]) -> None:
        if (name == "build") == (call == "build"):
            watched.append((arguments, deepcopy(arguments())))

    def watched_rows(steps: int) -> Rows:
        rows = tracker.fresh(steps, call)
        watch("rows", lambda: rows.columns)
        return rows

    tracker = Tracker(rl_make_buffer, form=form, watch=watch, length=4)
    for _ in range(5 * (call != "build")):
        if call == "add":
            tracker.buffer.add(watched_rows(1), range(rl_make_buffer.size))
        else:
            tracker.buffer.extend(watched_rows(2))
    with signed("modified:argument"):
        for arguments, snapshot in watched:
            assert_same_leaves(arguments(), snapshot, f"the arguments, after {call}")


@rule("ALIAS-3", case="index")
@storing(Offers.READ)
def test_buffer_leaves_an_index_alone(rl_make_buffer: Make) -> None:
    tracker, index = Tracker(rl_make_buffer, LENGTH), np.array([2, 0, 1])
    tracker.buffer.read(index)
    with signed("modified:argument"):
        assert_same_leaves({"index": index}, {"index": np.array([2, 0, 1])}, "after a read")


@rule("ALIAS-3", case="priorities")
@needs(Offers.PRIORITIES)
def test_buffer_leaves_priorities_alone(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, PART)
    drawn = tracker.draw(4)
    given = {"priorities": levels(1, 16, 4)(drawn.numbers)}
    if isinstance(drawn.draw.index, np.ndarray):
        given["index"] = drawn.draw.index
    snapshot = deepcopy(given)
    tracker.buffer.prioritise(drawn.draw.index, given["priorities"])
    with signed("modified:argument"):
        assert_same_leaves(given, snapshot, "after setting priorities")


@rule("ALIAS-4")
@saving()
@every_way
def test_restored_buffer_shares_nothing(rl_make_buffer: Make, way: Saves) -> None:
    """A restored or copied object shares no writable memory with its source."""
    source = Tracker(rl_make_buffer, PART, script=LONG)
    checkpoint = source.save(way)
    first = source.restored(checkpoint)
    first.extend(LENGTH)
    second = source.restored(checkpoint)
    with signed("shared:memory"):
        source.history.append("overwrite a restored buffer")
        source.judge_stored()
        source.extend(LENGTH)
        second.history.append("overwrite the source, and another restored buffer")
        second.judge_stored()


@rule("ALIAS-4", case="priorities")
@needs(Offers.PRIORITIES, Offers.RESUMES)
@every_way
def test_restored_priorities_are_not_shared(rl_make_buffer: Make, way: Saves) -> None:
    source = Tracker(rl_make_buffer, PART, script=LONG)
    checkpoint = source.save(way)
    first, second = source.restored(checkpoint), source.restored(checkpoint)
    prioritise(first, levels(1, 16, 4))
    with signed("shared:memory"):
        for other in (source, second):
            other.history.append("set priorities in another, restored buffer")
            judge_weights(other)


@rule("ALIAS-5", case="buffers")
@basic()
def test_buffers_are_independent(rl_make_buffer: Make) -> None:
    """Creating or configuring one instance does not change another."""
    first = Tracker(rl_make_buffer, PART, script=LONG)
    first.draw(2)
    other = Tracker(rl_make_buffer, 9, length=6, form=Form("wide", {"": Leaf(shape=(5,))}))
    if rl_make_buffer.has(Offers.PRIORITIES):
        prioritise(first, levels(1, 16, 4))
        other.buffer.set_beta(0.1)
    other.clear()
    first.history.append("build, fill and clear another buffer")
    with signed("shared:state"):
        first.extend(2)
        first.judge()
        if rl_make_buffer.has(Offers.PRIORITIES):
            judge_weights(first)


@rule("ALIAS-5", case="save-hook")
@saving(Offers.SAVE_HOOK, Saves.FILES)
def test_save_hook_belongs_to_one_buffer(rl_make_buffer: Make) -> None:
    first, other = Tracker(rl_make_buffer, PART), Tracker(rl_make_buffer, PART)
    other.buffer.blank_rewards_on_save()
    first.history.append("give another buffer a hook that blanks rewards")
    try:
        with signed("shared:state"):
            first.resumed(Saves.FILES).judge_stored()
    finally:
        other.buffer.close()  # a hook that leaks must not reach later checks


def _spoil(rows: Rows) -> None:
    for column in rows.columns.values():
        if column.flags.writeable:
            column[...] = 0


@rule("ALIAS-6", level="should")
@storing()
@parametrize("changed", ["added", "extended", "sampled"])
def test_stored_rows_are_the_buffers_own(rl_make_buffer: Make, changed: str) -> None:
    """Changing an array after adding it, or a batch after sampling it, leaves the stored rows
    unchanged."""
    tracker = Tracker(rl_make_buffer, script=LONG, columns=EVERY_COLUMN)
    for _ in range(4):
        rows = tracker.fresh(1 if changed == "added" else 2, "add")
        if changed == "added":
            tracker.buffer.add(rows, range(rl_make_buffer.size))
        else:
            tracker.buffer.extend(rows)
        if changed != "sampled":
            _spoil(rows)
    if changed == "sampled":
        for count in (1, 8):
            _spoil(tracker.draw(count).draw.rows)
    tracker.history.append(f"zero what was {changed}")
    with signed("shared:memory"):
        tracker.judge_stored()
