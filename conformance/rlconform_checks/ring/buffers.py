"""A buffer keeps the newest rows, and its windows respect episodes and the write position."""

from collections import Counter

from pytest_rlconform.core.marks import needs, parametrize
from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.probe import LONG, VARIED, Episode
from pytest_rlconform.core.roles.replay import Offers
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.replays import (
    FILLING,
    Make,
    Write,
    explore_moves,
    fills,
    named,
    sampling,
    storing,
    windows,
    writers,
)
from ..support.tracker import EVERY_COLUMN, FILLS, LENGTH, Tracker

SIZES = {
    "up-to-capacity": (3, LENGTH - 3, LENGTH, 2),
    "across-the-edge": (LENGTH - 1, 2, LENGTH - 2, 5),
    "beyond-capacity": (3, LENGTH + 3, 2),
    "twice-capacity": (3, 2 * LENGTH + 3, 2),
}


@rule("RING-1")
@storing()
@named("sizes", SIZES)
def test_ring_holds_the_newest_rows(rl_make_buffer: Make, sizes: tuple[int, ...]) -> None:
    """Each declared ring (one, or one per sub-env) holds exactly the newest rows up to its
    capacity, whatever the size of each write.

    A buffer that cannot list its rows is judged by its samples.
    """
    tracker = Tracker(rl_make_buffer, script=LONG if max(sizes) > LENGTH else None)
    for size in sizes:
        tracker.extend(size)
        tracker.judge_stored()


@rule("RING-1", case="add")
@storing()
@named("length", {"capacity-2": 2, "capacity-5": 5})
def test_ring_holds_the_newest_single_steps(rl_make_buffer: Make, length: int) -> None:
    tracker = Tracker(rl_make_buffer, length=length)
    for _ in range(2 * length + 1):
        tracker.add()
        tracker.judge_stored()


@rule("RING-1", case="uneven-lanes")
@storing(Offers.UNEVEN)
def test_each_lane_is_a_ring(rl_make_buffer: Make) -> None:
    tracker, last = Tracker(rl_make_buffer), rl_make_buffer.size - 1
    for steps, lanes in [(4, [last]), (LENGTH - 1, [last, 0]), (3, None)]:
        tracker.add(steps, lanes)
        tracker.judge()


@rule("RING-1", case="merge")
@storing(Offers.MERGE)
def test_ring_holds_rows_from_another_buffer(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer)
    for size in SIZES["across-the-edge"]:
        tracker.merge(size)
        tracker.judge_stored()


@rule("RING-1", case="mixed")
@storing(Trait.TYPICAL)
def test_ring_holds_the_newest_rows_after_any_calls(rl_make_buffer: Make) -> None:
    explore_moves(rl_make_buffer, FILLING, Tracker.judge_stored)


@rule("RING-2")
@windows
@writers
def test_window_lies_in_one_episode(rl_make_buffer: Make, write: Write) -> None:
    """A slice holds consecutive steps of one episode.

    So does a stack of frames that the buffer builds, apart from its declared padding.
    """
    tracker = Tracker(rl_make_buffer, length=2 * LENGTH)
    for steps in (4, 5, 6):  # with samples in between, which may fill a cache
        write(tracker, steps)
        tracker.judge_samples()


@rule("RING-3")
@windows
@writers
@named("steps", {"full": LENGTH, "wrapped": LENGTH + 4})
def test_window_stops_at_the_write_position(rl_make_buffer: Make, write: Write, steps: int) -> None:
    """No window crosses the write position of a full ring."""
    tracker = Tracker(rl_make_buffer, steps - 6, script=LONG)
    for _ in range(2):
        write(tracker, 6)
        tracker.judge_samples()


@rule("RING-4")
@windows
@writers
def test_episode_across_the_edge(rl_make_buffer: Make, write: Write) -> None:
    """An episode that wraps round the ring is treated like one that does not."""
    # Whole episodes fill the ring, so that the write position is where one ends.
    script = (Episode(6), Episode(6, terminated=False, truncated=True))
    tracker = Tracker(rl_make_buffer, 4, script=script, length=12)
    tracker.clear()  # which leaves two steps of the first episode to come
    write(tracker, 8)
    for _ in range(2):
        write(tracker, 6)
        tracker.judge_samples()
        tracker.judge_every_slice()


@rule("RING-5", case="overwritten")
@sampling()
def test_only_stored_rows_are_sampled(rl_make_buffer: Make) -> None:
    """Only rows now stored are sampled, including after the buffer is cleared.

    A buffer that declares that it prefetches may give rows that have since been overwritten.
    """
    tracker = Tracker(rl_make_buffer)
    for steps in (4, 5, 6):
        tracker.extend(steps)
        tracker.draw()


@rule("RING-5", case="cleared")
@sampling()
@fills
def test_cleared_rows_are_not_sampled(rl_make_buffer: Make, fill: int) -> None:
    tracker = Tracker(rl_make_buffer, fill, script=(Episode(fill),))
    tracker.draw(2)
    tracker.clear()
    tracker.judge_stored()
    tracker.extend(5)
    tracker.judge_samples()


@rule("RING-5", case="mixed")
@sampling(Trait.TYPICAL)
def test_only_stored_rows_are_sampled_after_any_calls(rl_make_buffer: Make) -> None:
    explore_moves(rl_make_buffer, FILLING, Tracker.judge_samples)


@rule("RING-6")
@windows
@named("fill", {"part-full": 2 * LENGTH - 1, "wrapped": 2 * LENGTH + 4})
def test_short_episodes(rl_make_buffer: Make, fill: int) -> None:
    """Episodes shorter than a window are skipped or padded as declared, without error."""
    tracker = Tracker(rl_make_buffer, fill, script=VARIED, length=2 * LENGTH)
    tracker.judges_short = True
    tracker.judge_samples()
    for _ in range(8):
        tracker.draw(1)


@rule("RING-6", case="one-slice")
@windows
def test_buffer_that_holds_just_one_window(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, script=LONG)
    tracker.extend(tracker.conventions.slice_length or tracker.conventions.built_frames)
    tracker.judge_samples()


@rule("RING-7")
@needs(Offers.LEAN)
@writers
@named("script", {"episodes": VARIED, "one-episode": LONG})
@named("steps", {"part-full": LENGTH - 1, "wrapped": 3 * LENGTH})
def test_lean_layout_returns_the_same_rows(
    rl_make_buffer: Make, write: Write, script: tuple[Episode, ...], steps: int
) -> None:
    """A memory-saving layout returns the same rows as the plain one, apart from what it declares
    that it drops."""
    tracker = Tracker(rl_make_buffer, script=script, columns=EVERY_COLUMN)
    for _ in range(steps // 3):
        write(tracker, 3)
        tracker.judge_stored()
    tracker.judge_samples()


@rule("RING-7", case="cleared")
@needs(Offers.LEAN)
def test_lean_layout_after_clearing(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, FILLS["wrapped"], columns=EVERY_COLUMN)
    tracker.clear()
    tracker.extend(FILLS["part-full"])
    tracker.judge()


@rule("RING-8")
@sampling()
@fills
def test_every_eligible_row_is_sampled(rl_make_buffer: Make, fill: int) -> None:
    """Every row declared eligible can be sampled, and an epoch without replacement yields each
    once.

    An epoch of slices yields one slice of each episode.
    """
    Tracker(rl_make_buffer, fill).judge_samples()


@rule("RING-8", case="epochs")
@needs(Offers.EPOCHS)
@parametrize("fill", ["part-full", "wrapped", "grown"])
def test_epoch_yields_each_once(rl_make_buffer: Make, fill: str) -> None:
    steps = {"part-full": 16, "wrapped": 32, "grown": 8}[fill]
    tracker = Tracker(rl_make_buffer, steps, script=(Episode(4),), length=24)
    model, sliced = tracker.model, tracker.conventions.slice_length
    for epoch in range(2):
        due = {run[0] for run in model.runs} if sliced else model.eligible
        seen: Counter[int] = Counter()
        while seen.total() < len(due):
            firsts = (window[0] for window in tracker.draw(2).slices)
            seen.update(first - model.supply.step[first] * bool(sliced) for first in firsts)
        if doubled := [number for number, count in seen.items() if count > 1]:
            what = f"{'the episode of ' * bool(sliced)}{model.supply.name(min(doubled))}"
            raise Violation("doubled:row", f"{tracker.story}: epoch {epoch} yields {what} twice")
        require(seen.keys() == due, "lost:row", f"{tracker.story}: epoch {epoch} misses a row")
        if fill == "grown":
            tracker.extend(8)
