"""A buffer survives being saved and loaded."""

from pytest_rlconform.core.forms import DICT, Form, Leaf
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Blocked, Unsupported, Violation, require, signed
from pytest_rlconform.core.probe import LONG, Episode
from pytest_rlconform.core.roles.replay import Offers, Saves, Spared
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.handover import in_a_worker, refusing
from ..support.priorities import judge_any_weights, judge_weights, levels, prioritise, reprioritise
from ..support.replays import (
    FILLING,
    Make,
    basic,
    by_way,
    every_way,
    explore_moves,
    fills,
    in_place_ways,
    named,
    overwrite,
    resume,
    sampling,
    saving,
)
from ..support.tracker import EVERY_COLUMN, FILLS, LENGTH, Tracker

PART = FILLS["part-full"]


@rule("CKPT-1", case="fresh")
@saving()
@every_way
@fills
def test_rows_load_into_a_fresh_buffer(rl_make_buffer: Make, way: Saves, fill: int) -> None:
    """Every kind of buffer saves and loads, into a fresh instance and a used one, with equal rows
    and whatever else the library documents as saved."""
    source = Tracker(rl_make_buffer, fill, columns=EVERY_COLUMN)
    source.resumed(way).judge()
    with signed("changed:source"):
        source.judge_stored()


@rule("CKPT-1", case="used")
@saving()
@in_place_ways
@fills
def test_rows_load_into_a_used_buffer(rl_make_buffer: Make, way: Saves, fill: int) -> None:
    source = Tracker(rl_make_buffer, fill, columns=EVERY_COLUMN)
    source.resumed(way, used=LENGTH - 1).judge()


@rule("CKPT-1", case="saved-over")
@saving()
@by_way([Saves.FILES, Saves.SNAPSHOT])
def test_checkpoint_replaces_an_earlier_one(rl_make_buffer: Make, way: Saves) -> None:
    source = Tracker(rl_make_buffer, 4, script=LONG, columns=EVERY_COLUMN)
    earlier = source.save(way)
    source.history.append("save to the same place")
    source.extend(4)
    source.restored(source.save(way, earlier.folder)).judge_stored()


@rule("CKPT-1", case="priorities")
@needs(Offers.PRIORITIES, Offers.RESUMES)
@every_way
@named("used", {"fresh": 0, "used": LENGTH - 1})
def test_priorities_are_restored(rl_make_buffer: Make, way: Saves, used: int) -> None:
    source = Tracker(rl_make_buffer, 5, script=LONG)
    prioritise(source, levels(1, 16, 4))
    restored = source.resumed(way, used=used)
    judge_weights(restored)
    restored.extend(4)  # which needs the highest priority
    judge_weights(restored)


@rule("CKPT-1", case="annealed")
@sampling(Offers.PRIORITIES, Offers.RESUMES)
@every_way
def test_new_beta_is_restored(rl_make_buffer: Make, way: Saves) -> None:
    source = Tracker(rl_make_buffer, 5, script=LONG)
    prioritise(source, levels(1, 16, 4))
    source.set_beta(0.9)
    try:
        judge_weights(source)
    except Violation:
        raise Blocked("the new beta has no effect before saving, which is for PRIO-5") from None
    judge_weights(source.resumed(way))


@rule("CKPT-1", case="twice")
@needs(Offers.PRIORITIES, Offers.RESUMES)
@in_place_ways
def test_priorities_load_twice(rl_make_buffer: Make, way: Saves) -> None:
    source = Tracker(rl_make_buffer, 5, script=LONG)
    prioritise(source, levels(1, 16, 4))
    checkpoint = source.save(way)
    restored = source.restored(checkpoint)
    restored.history.append("load again")
    restored.buffer.load(way, checkpoint.saved)
    judge_weights(restored)


@rule("CKPT-2")
@saving(Offers.RESUMES)
@every_way
@named("fill", {"part-full": PART, "wrapped": FILLS["wrapped"]})
def test_writing_resumes(rl_make_buffer: Make, way: Saves, fill: int) -> None:
    """The write position and counters survive a checkpoint that is documented to resume the
    buffer."""
    restored = Tracker(rl_make_buffer, fill).resumed(way)
    for steps in (2, 5):
        restored.extend(steps)
        restored.judge_stored()
    restored.judge_samples()


@rule("CKPT-2", case="counter")
@saving(Offers.RESUMES, Offers.COUNTER)
@every_way
def test_counter_resumes(rl_make_buffer: Make, way: Saves) -> None:
    source = Tracker(rl_make_buffer, FILLS["wrapped"])
    restored = source.resumed(way)
    got, expected = restored.buffer.written(), source.buffer.written()
    message = f"{restored.story}: it counts {got} writes, and its source {expected}"
    require(got == expected, "wrong:counter", message)


@rule("CKPT-2", case="mixed")
@saving(Offers.RESUMES, Trait.TYPICAL)
@every_way
def test_resuming_after_any_calls(rl_make_buffer: Make, way: Saves) -> None:
    explore_moves(rl_make_buffer, [resume(way), overwrite, *FILLING], Tracker.judge_stored)


@rule("CKPT-2", case="mixed-priorities")
@needs(Offers.PRIORITIES, Offers.RESUMES, Trait.TYPICAL)
@every_way
def test_priorities_resume_after_any_calls(rl_make_buffer: Make, way: Saves) -> None:
    moves = [reprioritise, resume(way), overwrite, *FILLING]
    explore_moves(rl_make_buffer, moves, judge_any_weights)


@rule("CKPT-3")
@sampling(Offers.RESUMES, Offers.SEED)
@every_way
def test_sampling_resumes(rl_make_buffer: Make, way: Saves) -> None:
    """Given the same generator state, sampling after such a checkpoint continues as it would have
    without it."""
    source = Tracker(rl_make_buffer, 48, script=(Episode(4),), length=50)
    source.draw(2)
    source.history.append("sample")
    require_same_samples(source, source.resumed(way), 3)


def require_same_samples(source: Tracker, restored: Tracker, batches: int) -> None:
    samples = []
    for tracker in (source, restored):
        tracker.buffer.seed_globals(7)
        samples.append([tracker.draw(2).numbers.tolist() for _ in range(batches)])
    message = f"{restored.story}: it samples rows {samples[1]}, and its source {samples[0]}"
    require(samples[0] == samples[1], "diverged:sample", message)


@rule("CKPT-3", case="next-epoch")
@sampling(Offers.RESUMES, Offers.SEED, Offers.EPOCHS)
@every_way
def test_epochs_resume_from_a_restored_buffer(rl_make_buffer: Make, way: Saves) -> None:
    source = Tracker(rl_make_buffer, 16, script=(Episode(4),), length=20)
    source.draw(2)
    source.history.append("sample")
    # Threads that prefetch start the next epoch all at once, and may finish in either order.
    batches = 7 if source.conventions.runs_ahead else 10
    require_same_samples(source, source.resumed(way).resumed(way), batches)


ENTRIES = [
    param(DICT, id="nested", marks=needs(Offers.DICTS)),
    param(
        Form("hollow", {"pos": Leaf(), "none": Leaf(shape=(0,))}),
        id="zero-size",
        marks=needs(Offers.TEXT),
    ),
    param(
        Form("named", {"pos": Leaf(), "about.name": Leaf("text", (), "object")}),
        id="text",
        marks=needs(Offers.TEXT),
    ),
]


@rule("CKPT-4")
@saving()
@every_way
@parametrize("form", ENTRIES)
def test_entries_survive(rl_make_buffer: Make, way: Saves, form: Form) -> None:
    """Empty, nested and non-tensor entries survive a checkpoint."""
    source = Tracker(rl_make_buffer, PART, script=LONG, form=form, columns=EVERY_COLUMN)
    source.resumed(way).judge_stored()


@rule("CKPT-4")
@saving()
@every_way
@named("fill", {"unused": 0, "cleared": PART})
def test_empty_buffer_survives(rl_make_buffer: Make, way: Saves, fill: int) -> None:
    source = Tracker(rl_make_buffer, fill, script=LONG, columns=EVERY_COLUMN)
    if fill:
        source.clear()
    with refusing(rl_make_buffer):
        restored = source.resumed(way)
        restored.extend(5)
        restored.judge()
        return
    raise Unsupported("it refuses to save a buffer that holds no rows")


@rule("CKPT-5", case="reads")
@basic()
def test_worker_samples_the_buffer(rl_make_buffer: Make) -> None:
    """A buffer in use can be handed to a worker process, or refuses clearly."""
    tracker = Tracker(rl_make_buffer, PART)
    tracker.draw(2)
    with refusing(rl_make_buffer):
        draw = in_a_worker(tracker, "draw", tracker.conventions.batch or 16)
        tracker.judge_draw(draw)
    tracker.judge()


@rule("CKPT-5", case="writes")
@basic(Trait.SHARED)
def test_worker_extends_a_shared_buffer(rl_make_buffer: Make) -> None:
    tracker = Tracker(rl_make_buffer, PART)
    tracker.draw(2)
    tracker.buffer.share()
    in_a_worker(tracker, "extend", tracker.fresh(LENGTH - PART + 4, "extend by"))
    tracker.judge()
    tracker.extend(2)
    tracker.judge()


@rule("CKPT-6", case="continued")
@needs(Offers.RESUMES, Offers.WINDOWS)
@every_way
@parametrize(
    "fill",
    [
        param(6, id="part-full", marks=needs(without=[Spared.SAMPLER])),
        param(LENGTH + 4, id="wrapped"),
    ],
)
def test_unfinished_episode_goes_on(rl_make_buffer: Make, way: Saves, fill: int) -> None:
    """An episode unfinished at a checkpoint stays usable and is not joined to the next.

    A buffer that goes by end flags alone cannot know that an episode was abandoned.
    """
    restored = Tracker(rl_make_buffer, fill, script=LONG).resumed(way)
    restored.judge_every_slice()
    restored.extend(3)
    restored.judge_every_slice()


@rule("CKPT-6", case="abandoned")
@sampling(Offers.RESUMES, Offers.EPISODE_IDS)
@every_way
def test_abandoned_episode_is_not_joined(rl_make_buffer: Make, way: Saves) -> None:
    restored = Tracker(rl_make_buffer, 4, script=(Episode(6),)).resumed(way)
    restored.history.append("start new episodes")
    restored.model.cursors = [cursor + 2 for cursor in restored.model.cursors]
    restored.extend(5)
    restored.judge_every_slice()


@rule("CKPT-6", case="lean")
@needs(Offers.LEAN)
@every_way
def test_unfinished_episode_in_a_lean_layout(rl_make_buffer: Make, way: Saves) -> None:
    restored = Tracker(rl_make_buffer, 4, script=LONG, columns=EVERY_COLUMN).resumed(way)
    restored.judge()
    restored.extend(4)
    restored.judge()
