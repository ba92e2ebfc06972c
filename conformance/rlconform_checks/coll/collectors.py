"""Collectors: every step reaches the caller, once, whole and in order."""

from typing import Literal

import numpy as np

from pytest_rlconform.core.actions import ACTION_SPACES, DISCRETE, VECTOR
from pytest_rlconform.core.forms import Leaf
from pytest_rlconform.core.judges import judge_actions, judge_rows, streams
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import arrived, require, signed
from pytest_rlconform.core.policy import Policy
from pytest_rlconform.core.probe import LONG, Probe
from pytest_rlconform.core.roles import Collector, Devices
from pytest_rlconform.core.roles.collector import Lacks, Option
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import cases, thorough, typical
from ..support.collected import (
    judge_received_actions,
    judge_trajectory_ids,
    judge_weights,
    judge_whole_episodes,
)
from ..support.collecting import STEPS, TWO_BATCHES_THEN_HELD, Collection, using, writing
from ..support.flight import released_one_by_one


def collect_past_a_restart(collection: Collection) -> None:
    def restarted() -> bool:
        starts = [transition.start for transition in collection.judge()]
        return sum(start.step == 0 for start in starts) > len({start.env for start in starts})

    collection.collect()
    arrived(collection.collect_until(restarted), "an episode ends and the next begins")


@rule("COLL-1")
def test_first_observation_and_info_are_seen(rl_make_collector: Maker[Collector]) -> None:
    """The policy and the buffer see each episode's real first observation and info."""
    policy = Policy(Probe(), reads_info=not rl_make_collector.has(Lacks.INFO))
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
    by_policy = judge_received_actions(collection)
    if random:
        arrived(not all(by_policy), "the library takes a random action")


@rule("COLL-2", case="noise")
@needs(Option.NOISE)
def test_noisy_action_is_the_stored_one(rl_make_collector: Maker[Collector]) -> None:
    probe = Probe(action=VECTOR)
    policy = Policy(probe, normalised=True)
    collection = Collection(rl_make_collector, probe, policy, options={Option.NOISE})
    collection.collect()
    arrived(not all(judge_received_actions(collection)), "noise changes an action")


@rule("COLL-2", case="warm-up")
@needs(Option.WARM_UP)
@parametrize("writes", writing())
def test_policy_takes_over_from_random_actions(
    rl_make_collector: Maker[Collector], writes: str
) -> None:
    collection = Collection(rl_make_collector, writes=writes, options={Option.WARM_UP})
    collection.collect()
    for stream in streams(collection.judge()).values():
        due = [np.array_equal(t.action, collection.policy.due(t.start)) for t in stream[:STEPS]]
        require(not all(due), "wrong:warm-up", "the policy acted in the batch of random actions")
        with signed("wrong:warm-up"):
            judge_actions(stream[STEPS:], collection.policy, "turn")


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
    judge_trajectory_ids(collection)


@rule("COLL-3", case="option")
@needs(Trait.TRAJECTORY_IDS)
@parametrize("options", [using(Option.RESTARTS), using(Option.PADDED), using(Option.STEP_LIMIT)])
def test_trajectory_ids_under_an_option(
    rl_make_collector: Maker[Collector], options: set[Option]
) -> None:
    collection = Collection(rl_make_collector, options=options)
    collection.collect(4)
    with signed("wrong:trajectory"):  # workers race for ids, so either kind may show first
        judge_trajectory_ids(collection)


@rule("COLL-3", case="reset")
@needs(Trait.TRAJECTORY_IDS, Trait.RESET, Trait.TYPICAL, without=[Trait.RUNS_AHEAD])
def test_reset_begins_new_trajectories(rl_make_collector: Maker[Collector]) -> None:
    collection = Collection(rl_make_collector, Probe(script=LONG))
    collection.collect(1)
    collection.collector.reset()
    collection.collect(1)
    judge_trajectory_ids(collection)


@rule("COLL-4")
def test_workers_act_with_updated_weights(rl_make_collector: Maker[Collector]) -> None:
    """After a weight update returns, every worker acts with the new weights within the declared
    lag.

    The lag is one batch for a collector that runs ahead of its caller, and none otherwise.
    """
    judge_weights(Collection(rl_make_collector))


@rule("COLL-4", case="way")
@parametrize(
    "options",
    [
        using(Option.SENDS_MODULE),
        using(Option.SENDS_TENSORS),
        using(Option.SENDS_STATE_DICT),
        using(Option.PULLS_WEIGHTS, marks=[thorough]),
        using(Option.PIPES_WEIGHTS),
        using(Option.PIPES_WEIGHTS, Option.SENDS_TENSORS),
        using(Option.PIPES_WEIGHTS, Option.PULLS_WEIGHTS),
        using(Option.POLICY_FACTORY, Option.SENDS_TENSORS),
        using(Option.POLICY_FACTORY, Option.SENDS_MODULE, marks=[thorough]),
        using(Option.POLICY_FACTORY, Option.PIPES_WEIGHTS, Option.SENDS_TENSORS, marks=[thorough]),
    ],
)
def test_each_way_to_update_weights(
    rl_make_collector: Maker[Collector], options: set[Option]
) -> None:
    judge_weights(Collection(rl_make_collector, options=options))


@rule("COLL-4", case="device")
@needs(Trait.DEVICES, Trait.TYPICAL, without=[Trait.STORES_BY_ENV])
@parametrize("device", ["cpu", "cuda"])
def test_weights_reach_a_policy_on_its_own_device(
    rl_make_collector: Maker[Collector], device: str
) -> None:
    judge_weights(Collection(rl_make_collector, devices=Devices(device, "cpu", "cpu")))


@rule("COLL-5")
@cases("steps", {"chunk-1": 1, "chunk-3": 3, "chunk-5": 5}, everywhere=["chunk-5"])
def test_every_step_is_delivered_once(rl_make_collector: Maker[Collector], steps: int) -> None:
    """Every step that the envs take is delivered once and in order per sub-env, in the count
    requested plus any declared overshoot."""
    collection = Collection(rl_make_collector, steps=steps)
    collection.collect(4)
    collection.judge()


@rule("COLL-5", case="layout")
@parametrize(
    "options",
    [
        using(Option.PADDED),
        using(Option.JOINED_FIRST),
        using(Option.JOINED_LAST),
        using(Option.UNBUFFERED),
        using(Option.PADDED, Option.JOINED_LAST, marks=[thorough]),
        using(Option.PADDED, Option.UNBUFFERED, marks=[thorough]),
    ],
)
def test_every_layout_has_every_step(
    rl_make_collector: Maker[Collector], options: set[Option]
) -> None:
    collection = Collection(rl_make_collector, options=options)
    collection.collect()
    collection.judge()


@rule("COLL-5", case="postproc")
@needs(Option.POSTPROC)
@parametrize("writes", writing())
def test_each_step_is_processed_once(rl_make_collector: Maker[Collector], writes: str) -> None:
    collection = Collection(rl_make_collector, writes=writes, options={Option.POSTPROC})
    collection.restore = lambda rows: rows | {"reward": rows["reward"] / 2}
    collection.collect()
    collection.judge()


@rule("COLL-5", case="restarts")
@needs(Option.RESTARTS)
def test_each_batch_begins_new_episodes(rl_make_collector: Maker[Collector]) -> None:
    collection = Collection(rl_make_collector, Probe(script=LONG), options={Option.RESTARTS})
    collection.collect()
    collection.judge_against_envs(collection.judge(resets=True))
    for batch in collection.batches:
        for first, *_ in streams(judge_rows(batch, collection.probe)).values():
            require(not first.start.step, "not-reset", "a batch goes on with an earlier episode")


@rule("COLL-5", case="whole")
@parametrize("options", [using(Option.EPISODES), using(Option.EPISODES, Option.PADDED)])
def test_batch_of_whole_episodes(rl_make_collector: Maker[Collector], options: set[Option]) -> None:
    make = rl_make_collector
    state: Literal["counter", "any"] = "counter" if make.has(Trait.RECURRENT) else "any"
    policy = Policy(Probe(), state, reads_info=not make.has(Lacks.INFO))
    collection = Collection(make, policy=policy, steps=5, options=options)
    collection.collect(2)
    transitions = judge_whole_episodes(collection.rows(), collection.probe)
    judge_actions(transitions, policy, "state" if state == "counter" else "input")
    ends = sum(transition.effect.ended for transition in transitions)
    require(ends == 10, "wrong-count", f"2 batches of 5 episodes held {ends} episodes")


@rule("COLL-5", case="interrupted")
@needs(Option.INTERRUPTED)
def test_collection_resumes_where_it_stopped(rl_make_collector: Maker[Collector]) -> None:
    collection = Collection(rl_make_collector, Probe(script=LONG), options={Option.INTERRUPTED})
    collection.collect()
    arrived(min(collection.steps_taken()) < 3 * STEPS, "a batch is stopped early")
    collection.judge_against_envs(judge_rows(collection.rows(), collection.probe))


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


@rule("COLL-10", case="notes")
@needs(Option.NOTES)
def test_further_outputs_of_the_policy_are_kept(rl_make_collector: Maker[Collector]) -> None:
    collection = Collection(rl_make_collector, options={Option.NOTES})
    collection.collect()
    transitions, rows = collection.judge(), collection.rows().flat()
    require("note" in rows, "missing-key", "the rows lack the policy's further output")
    for row, start, _, _ in transitions:
        message = f"row {row}: at {start} the policy noted {start.digest}, not {rows['note'][row]}"
        require(rows["note"][row] == start.digest, "wrong:note", message)
