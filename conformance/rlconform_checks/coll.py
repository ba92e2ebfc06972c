"""Collectors: every step reaches the caller or the buffer, once, whole and in order."""

import time
from itertools import product

import numpy as np

from pytest_rlconform.core.actions import ACTION_SPACES, DISCRETE, VECTOR
from pytest_rlconform.core.compare import show
from pytest_rlconform.core.forms import Leaf
from pytest_rlconform.core.judges import identify, judge_actions, judge_rows
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Violation, arrived, require
from pytest_rlconform.core.policy import Policy
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.progress import wait_until
from pytest_rlconform.core.roles import Collector, Devices
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from .support.cases import cases, typical
from .support.collecting import Collection
from .support.flight import released_one_by_one

STEPS = 4  # of each sub-env in a batch, unless a check says otherwise
TWO_BATCHES_THEN_HELD = Probe(free_steps=2 * STEPS)


def collect_past_a_restart(collection: Collection) -> None:
    def restarted() -> bool:
        starts = [transition.start for transition in collection.judge()]
        return sum(start.step == 0 for start in starts) > len({start.env for start in starts})

    collection.collect()
    arrived(collection.collect_until(restarted), "an episode ends and the next begins")


@rule("COLL-1")
def test_first_observation_and_info_are_seen(rl_make_collector: Maker[Collector]) -> None:
    """The policy and the buffer see each episode's real first observation and info."""
    policy = Policy(Probe(), reads_info=True)
    collection = Collection(rl_make_collector, policy=policy)
    collect_past_a_restart(collection)
    judge_actions(collection.judge(), policy, "input")


@rule("COLL-2")
@parametrize(
    ("random", "rescaled"),
    [
        param(False, False, id="policy", marks=typical),
        param(True, False, id="random", marks=needs(Trait.RANDOM_ACTIONS)),
        param(False, True, id="policy-rescaled", marks=needs(Trait.RESCALES)),
        param(True, True, id="random-rescaled", marks=needs(Trait.RANDOM_ACTIONS, Trait.RESCALES)),
    ],
)
def test_stored_action_maps_to_the_received_one(
    rl_make_collector: Maker[Collector], random: bool, rescaled: bool
) -> None:
    """The stored action maps to the action the env received, for random and policy actions alike.

    Where the library rescales actions, its own map is applied to the stored action.
    """
    probe = Probe(action=VECTOR if rescaled else DISCRETE)
    collection = Collection(
        rl_make_collector, probe, Policy(probe, normalised=rescaled), random=random
    )
    collection.collect()
    rows = collection.rows().flat()
    require(rows.size, "lost:row", "the collector delivered no rows")
    mapped = collection.collector.env_action(rows["action"])
    received = dict(step for env in collection.envs for step in collection.rig.steps(env))
    if random:
        by_policy = (np.allclose(act, collection.policy.due(at)) for at, act in received.items())
        arrived(not all(by_policy), "the library takes a random action")
    for number, row in enumerate(rows.each()):
        start = identify(probe, row, "observation", f"row {number}")
        require(start in received, "invented:row", f"row {number}: no env stepped from {start}")
        require(
            np.allclose(mapped[number], received[start], atol=1e-4),
            "wrong:action",
            f"row {number}: at {start} the env received {show(received[start])}, but the stored "
            f"{show(row['action'])} stands for {show(mapped[number])}",
        )


@rule("COLL-3")
@needs(Trait.TRAJECTORY_IDS)
@parametrize("reseed", [False, True], ids=["batches", "reseeded"])
def test_trajectory_id_names_one_episode(rl_make_collector: Maker[Collector], reseed: bool) -> None:
    """A trajectory id names one episode across workers, batches and reseeding."""
    collection = Collection(rl_make_collector, TWO_BATCHES_THEN_HELD)
    if reseed:
        # Reseeding may reset, and a reset with a finished batch waiting is for ASYNC-2.
        with released_one_by_one(collection.rig, collection.collect_and_hold_prefetching()):
            collection.collector.seed(7)
    collection.collect(4)
    rows = collection.rows().flat()
    require("trajectory" in rows, "missing-key", "the rows have no trajectory id")
    episode_of: dict[int, tuple[int, int]] = {}
    id_of: dict[tuple[int, int], int] = {}
    for row, start, _, _ in judge_rows(rows, collection.probe):
        trajectory, episode = int(rows["trajectory"][row]), (start.env, start.episode)
        env, number = episode_of.setdefault(trajectory, episode)
        require(
            (env, number) == episode,
            "shared:trajectory",
            f"row {row}: id {trajectory} is on {start}, and also on env {env}, episode {number}",
        )
        require(
            id_of.setdefault(episode, trajectory) == trajectory,
            "split:trajectory",
            f"row {row}: {start} has id {trajectory}, but its episode began as {id_of[episode]}",
        )
    arrived(len(id_of) > len(collection.envs), "an episode ends and the next begins")


@rule("COLL-4")
def test_workers_act_with_updated_weights(rl_make_collector: Maker[Collector]) -> None:
    """After a weight update returns, every worker acts with the new weights within the declared
    lag.

    The lag is one batch for a collector that runs ahead of its caller, and none otherwise.
    """
    collection = Collection(rl_make_collector)
    rig, lag = collection.rig, STEPS if rl_make_collector.has(Trait.RUNS_AHEAD) else 0
    collection.collect(1)
    for weights in (5, 11):
        collection.collector.set_weights(weights)
        due = {env: len(rig.steps(env)) + lag for env in collection.envs}

        def all_acted(due: dict[int, int] = due) -> bool:
            return all(len(rig.steps(env)) > count for env, count in due.items())

        arrived(collection.collect_until(all_acted), "every sub-env steps after the update")
        for env, count in due.items():
            for start, action in rig.steps(env)[count:]:
                require(
                    np.array_equal(action, collection.policy.due(start, weights)),
                    "stale:weights",
                    f"at {start} the env received {action}, but the updated policy acts "
                    f"{collection.policy.due(start, weights)}",
                )


@rule("COLL-5")
@cases("steps", {"chunk-1": 1, "chunk-3": 3, "chunk-5": 5}, everywhere=["chunk-5"])
def test_every_step_is_delivered_once(rl_make_collector: Maker[Collector], steps: int) -> None:
    """Every step that the envs take is delivered once and in order per sub-env, in the count
    requested plus any declared overshoot."""
    collection = Collection(rl_make_collector, steps=steps)
    collection.collect(4)
    collection.judge()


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


@rule("COLL-10")
@parametrize(
    "recurrent",
    [
        param(False, id="stateless", marks=typical),
        param(True, id="recurrent", marks=needs(Trait.RECURRENT)),
    ],
)
def test_policy_state_restarts_with_the_episode(
    rl_make_collector: Maker[Collector], recurrent: bool
) -> None:
    """Policies with and without recurrent state, and every action shape, are collected; the state
    restarts with the episode."""
    policy = Policy(Probe(), state="counter" if recurrent else "none")
    collection = Collection(rl_make_collector, policy=policy)
    collect_past_a_restart(collection)
    judge_actions(collection.judge(), policy, "state" if recurrent else "input")


@rule("COLL-10", case="action")
@cases("space", ACTION_SPACES, everywhere=["box-2"])
def test_every_action_shape_is_collected(rl_make_collector: Maker[Collector], space: Leaf) -> None:
    collection = Collection(rl_make_collector, Probe(action=space))
    collection.collect(2)
    judge_actions(collection.judge(), collection.policy, "input")
