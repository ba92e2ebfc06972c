"""Episode ends on their way through a collector, and the ends that it imposes."""

from collections import Counter
from dataclasses import replace

from pytest_rlconform.core.judges import identify
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles.collector import STEP_LIMIT, Collector, Option
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import typical
from ..support.collecting import Collection, writing

TIME_LIMITS = (Episode(2, False, True), Episode(3, False, True))


def collect_ends(collection: Collection, count: int) -> None:
    def enough() -> bool:
        return sum(transition.effect.ended for transition in collection.judge()) >= count

    collection.collect(2)
    arrived(collection.collect_until(enough), f"{count} episodes end")


@rule("END-1", case="collected")
@typical
def test_collector_delivers_last_observations(rl_make_collector: Maker[Collector]) -> None:
    collect_ends(Collection(rl_make_collector, Probe(script=(Episode(2), Episode(3)))), 3)


@rule("END-3", case="collected")
@typical
def test_collector_keeps_the_end_flags(rl_make_collector: Maker[Collector]) -> None:
    script = (Episode(2), Episode(2, False, True), Episode(3, True, True))
    collect_ends(Collection(rl_make_collector, Probe(script=script)), 3 * rl_make_collector.size)


@rule("END-4", case="collected")
@needs(Trait.OWNS_BUFFER)
@parametrize(
    "options",
    [
        param(set(), id="plain", marks=typical),
        param({Option.CLIPS}, id="clips", marks=needs(Option.CLIPS)),
    ],
)
def test_collector_stores_what_a_time_limit_is_bootstrapped_from(
    rl_make_collector: Maker[Collector], options: set[Option]
) -> None:
    probe = Probe(script=TIME_LIMITS)
    collect_ends(Collection(rl_make_collector, probe, writes="batch", options=options), 3)


def without_cuts(rows: Rows, probe: Probe, steps: int) -> Rows:
    """Judge the marks at each sub-env's every `steps`th row, and put the env's own flags back."""
    rows, taken = rows.flat(), Counter[int]()
    truncated = rows["truncated"].copy()
    for number, row in enumerate(rows.each()):
        start = identify(probe, row, "observation", f"row {number}")
        effect = probe.effect(start, row["action"])
        taken[start.env] += 1
        cut = taken[start.env] % steps == 0
        if cut and not effect.ended:
            require(row["truncated"], "unmarked:cut", f"the batch ends at {start}, with no mark")
        if cut and not effect.truncated:  # a termination at the cut may have the mark or not
            truncated[number] = False
        due = cut or effect.ended
        message = f"row {number}: at {start} done is {not due}, expected {due}"
        require(row.get("done", due) == due, "wrong:done", message)
    return rows | {"truncated": truncated}


@rule("END-5")
@needs(Option.CUTS)
@parametrize("writes", writing())
@parametrize(
    "steps",
    [
        param(4, id="chunk-4"),
        param(
            1,
            id="chunk-1",
            marks=needs(Trait.TYPICAL, without=[Trait.PROCESSES, Trait.STORES_BY_ENV]),
        ),
    ],
)
def test_cut_adds_a_mark_and_keeps_the_real_ones(
    rl_make_collector: Maker[Collector], steps: int, writes: str
) -> None:
    """Cutting a batch adds an end mark at the cut and keeps every real one.

    The mark is a truncation, and it ends no episode: the next batch goes on from there.
    """
    collection = Collection(rl_make_collector, steps=steps, writes=writes, options={Option.CUTS})
    collection.restore = lambda rows: without_cuts(rows, collection.probe, steps)
    collect_ends(collection, 3 * rl_make_collector.size)


@rule("END-6", case="collected")
@needs(Option.STEP_LIMIT)
def test_collectors_step_limit_truncates(rl_make_collector: Maker[Collector]) -> None:
    script = (Episode(9), Episode(2), Episode(3, False, True), Episode(STEP_LIMIT + 1))
    collection = Collection(rl_make_collector, Probe(script=script), options={Option.STEP_LIMIT})
    limit = Episode(STEP_LIMIT, terminated=False, truncated=True)
    limited = tuple(episode if episode.length < STEP_LIMIT else limit for episode in script)
    collection.probe = replace(collection.probe, script=limited)
    collect_ends(collection, 4 * rl_make_collector.size)


@rule("END-7", case="collected")
@typical
@parametrize(
    "script",
    [(Episode(1), Episode(1, False, True)), (Episode(2), Episode(2, False, True))],
    ids=["one-step", "together"],
)
def test_collector_delivers_odd_episodes(
    rl_make_collector: Maker[Collector], script: tuple[Episode, ...]
) -> None:
    collect_ends(Collection(rl_make_collector, Probe(script=script)), 3)
