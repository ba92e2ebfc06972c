"""Collectors that write to a buffer, in the foreground or the background, on any device."""

import time
from itertools import product

from pytest_rlconform.core.judges import judge_actions
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.progress import wait_until
from pytest_rlconform.core.roles import Collector, Devices
from pytest_rlconform.core.roles.collector import Option
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import cases, typical
from ..support.collected import judge_whole_episodes
from ..support.collecting import STEPS, TWO_BATCHES_THEN_HELD, Collection


@rule("COLL-6")
@needs(Trait.OWNS_BUFFER)
@parametrize(
    "started",
    [
        param(False, id="iterated"),
        param(True, id="started", marks=needs(Trait.BACKGROUND)),
    ],
)
@parametrize(
    "rank",
    [
        param(None, id="natural"),
        param(1, id="rank1", marks=needs(Trait.STORES_BY_ENV)),
    ],
)
def test_owned_buffer_holds_each_transition_once(
    rl_make_collector: Maker[Collector], started: bool, rank: int | None
) -> None:
    """A collector that owns its buffer stores the same transitions, once each, as extending the
    buffer by hand; the layout may differ.

    The probe and the policy fix those transitions, so no second run is needed to know them.
    """
    collection = Collection(rl_make_collector, TWO_BATCHES_THEN_HELD, writes="batch", rank=rank)
    if started:
        collection.collect_in_background()
    else:
        collection.collect()
    judge_actions(collection.judge(), collection.policy, "input")


@rule("COLL-6", case="whole-episodes")
@needs(Option.EPISODES, Trait.OWNS_BUFFER, Trait.YIELDS)
def test_buffer_of_whole_episodes(rl_make_collector: Maker[Collector]) -> None:
    options = {Option.EPISODES}
    collection = Collection(rl_make_collector, writes="batch", rank=1, options=options)
    collection.collect()
    collection.settled(lambda rows: judge_whole_episodes(rows, collection.probe))


WRITE_MODES = {"hand": Trait.YIELDS, "batch": Trait.OWNS_BUFFER, "step": Trait.STEP_WRITES}
# Each value of each option at least once, for the variants that do not get every combination.
COVERING = {("hand", 2, 3), ("batch", 2, 1), ("batch", 3, 3), ("step", 1, 3)}


@rule("COLL-7")
@parametrize(
    ("writes", "rank", "steps"),
    [
        param(
            *case,
            id="{}-rank{}-chunk{}".format(*case),
            marks=[needs(WRITE_MODES[case[0]]), *([] if case in COVERING else [typical])],
        )
        for case in product(WRITE_MODES, (1, 2, 3), (1, 3))
    ],
)
def test_rows_are_stored_whole_or_refused(
    rl_make_collector: Maker[Collector], writes: str, rank: int, steps: int
) -> None:
    """For every env batch shape, chunk length (1 included), storage rank and write mode, each row
    is stored whole, or the combination is refused with an error that reaches the caller before any
    row is written."""
    collection = None
    with rl_make_collector.may_refuse() as attempt:
        collection = Collection(rl_make_collector, writes=writes, rank=rank, steps=steps)
        collection.collect(1)
    if collection and attempt.refusal:
        written = collection.rows().size
        message = f"{written} rows were written before the refusal: {attempt.refusal}"
        require(not written, "late-refusal", message)
    elif collection:
        collection.collect(2)
        collection.judge()


@rule("COLL-8", case="stop")
@needs(Trait.BACKGROUND)
def test_background_collector_fills_and_stops(rl_make_collector: Maker[Collector]) -> None:
    """A background collector fills its buffer and stops when told; a failure of its writer reaches
    the caller within a time limit.

    The failure must be raised by the time that the call to stop returns.
    """
    collection = Collection(rl_make_collector, TWO_BATCHES_THEN_HELD, writes="batch")
    collection.collect_in_background()
    collection.rig.release_all()
    collection.collector.stop()
    taken = collection.steps_taken()
    time.sleep(0.1)  # only the passing of time can show that nothing happens
    later = collection.steps_taken()
    # Steps that were in flight may still land, as far as the library says that it overshoots.
    stopped = sum(later) - sum(taken) <= collection.collector.overshoot
    require(stopped, "still-running", f"steps at the stop: {taken}; a moment later: {later}")


@rule("COLL-8", case="failure")
@needs(Trait.BACKGROUND)
def test_background_failure_reaches_the_caller(rl_make_collector: Maker[Collector]) -> None:
    probe = Probe(free_steps=STEPS + 1, fails_after=STEPS + 1)
    collection = Collection(rl_make_collector, probe, writes="batch")
    rig, failing = collection.rig, collection.envs[-1]
    rig.hold([failing])
    collection.collector.start()
    rig.wait_until_held([failing])
    rig.release([failing])
    wait_until(lambda: not rig.is_held(failing), "the failing step")
    time.sleep(0.3)  # the time limit: a library may learn of the failure by polling
    try:
        collection.collector.stop()
    except Exception:
        return
    raise Violation("silent-failure", f"sub-env {failing} raised, and stopping reported nothing")


@rule("COLL-9")
@needs(Trait.DEVICES)
@parametrize("writes", ["none", "batch"], ids=["yielded", "owned"])
@cases(
    "devices",
    {
        "all-cpu": Devices("cpu", "cpu", "cpu"),
        "cuda-policy": Devices("cuda", "cpu", "cpu"),
        "cuda-storage": Devices("cpu", "cpu", "cuda"),
        "all-cuda": Devices("cuda", "cuda", "cuda"),
    },
    everywhere=["cuda-policy"],
)
def test_devices_do_not_change_the_data(
    rl_make_collector: Maker[Collector], devices: Devices, writes: str
) -> None:
    """The devices of the policy, the env and the storage do not change the data."""
    collection = Collection(rl_make_collector, devices=devices, writes=writes)
    collection.collect()
    judge_actions(collection.judge(), collection.policy, "input")
