"""The ASYNC rules, on probes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pytest_rlconform.core.judges import streams
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Violation, arrived, require, signed
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.roles import AsyncEnv, Collector, EpisodeStatistic
from pytest_rlconform.core.roles.envs import EnvTrait
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.collecting import Collection
from ..support.flight import Flight, released_one_by_one

independent = needs(Trait.INDEPENDENT)
in_lockstep = needs(without=[Trait.INDEPENDENT])
whole_batch = needs(EnvTrait.WHOLE_BATCH, Trait.PROCESSES)
SOME_IN_FLIGHT = [
    param(1, id="in-flight-1", marks=independent),
    param(3, id="in-flight-3", marks=independent),
    param(None, id="in-flight-all", marks=needs(Trait.INDEPENDENT, without=[Trait.SEND_WAITS])),
    param(None, id="whole-batch", marks=whole_batch),
]


def launched(make: Maker[AsyncEnv], count: int | None) -> tuple[Flight, Sequence[int]]:
    """The last `count` sub-envs have a step in flight, or all of them."""
    flight = Flight(make)
    held = flight.everyone[0 if count is None else make.size - count :]
    flight.launch(held)
    return flight, held


@rule("ASYNC-1")
@parametrize("count", [param(0, id="in-flight-0"), *SOME_IN_FLIGHT])
def test_reset_drains_or_refuses(rl_make_async_env: Maker[AsyncEnv], count: int | None) -> None:
    """A reset with steps in flight (none, one, several, all) drains them, or refuses and stays
    usable; no step from before a reset is delivered after it."""
    flight, held = launched(rl_make_async_env, count)
    refused = not held
    if held:
        with released_one_by_one(flight.rig, held), rl_make_async_env.may_refuse() as attempt:
            flight.reset()
        refused = attempt.refusal is not None
    if refused:
        flight.land()
        flight.reset()
    flight.keep_flying()


def collecting_with_steps_in_flight(
    make: Maker[Collector], probe: Probe, count: int
) -> tuple[Collection, Sequence[int]]:
    """One sub-env has done all the collecting, so that exactly the `count` others are in flight."""
    held = range(1, count + 1)
    make.rig.hold(held)
    collection = Collection(make, probe, size=count + 1 if count else None, steps=2)
    collection.collect(1)
    make.rig.wait_until_held(held)
    return collection, held


@rule("ASYNC-2")
@needs(Trait.RESET)
@parametrize("count", [param(0, id="in-flight-0", marks=in_lockstep), *SOME_IN_FLIGHT[:2]])
def test_collector_can_reset(rl_make_collector: Maker[Collector], count: int) -> None:
    """A collector can reset, whatever it left in flight itself."""
    collection, held = collecting_with_steps_in_flight(rl_make_collector, Probe(script=LONG), count)
    collection.let_workers_run_ahead()
    before = collection.rig.steps(0)[0].start.episode
    with released_one_by_one(collection.rig, held):
        collection.collector.reset()

    def all_restarted() -> bool:
        latest = (collection.rig.steps(env)[-1:] for env in collection.envs)
        return all(steps and steps[0].start.episode > before for steps in latest)

    collection.collect(1)
    message = "after the reset, a sub-env never began a new episode"
    require(collection.collect_until(all_restarted), "not-reset", message)


def true_episodes(collection: Collection) -> Counter[EpisodeStatistic]:
    episodes: Counter[EpisodeStatistic] = Counter()
    for env in collection.envs:
        total = 0.0
        for start, action in collection.rig.steps(env):
            effect = collection.probe.effect(start, action)
            total = effect.reward + (total if start.step else 0)
            if effect.ended:
                episodes[EpisodeStatistic(effect.stamp.step, total)] += 1
    return episodes


@rule("ASYNC-3")
@parametrize("subject", ["rows", param("statistics", marks=needs(Trait.STATISTICS))])
@parametrize(
    "call",
    [
        param("reset", marks=needs(Trait.RESET)),
        param("reset_envs", id="reset-envs", marks=needs(Trait.RESET_ENVS)),
    ],
)
def test_nothing_spans_a_reset(
    rl_make_collector: Maker[Collector], call: str, subject: str
) -> None:
    """No stored transition and no episode statistic spans a reset."""
    make, probe = rl_make_collector, Probe(script=(Episode(7), Episode(9)))
    # The resets that ASYNC-2 finds hard are avoided: several steps in flight, or a batch waiting.
    if make.has(Trait.PREFETCHES):
        collection = Collection(make, replace(probe, free_steps=2), steps=2)
        held = collection.collect_and_hold_prefetching()
    else:
        count = 1 if make.has(Trait.INDEPENDENT) else 0
        collection, held = collecting_with_steps_in_flight(make, probe, count)
    with released_one_by_one(collection.rig, held):
        getattr(collection.collector, call)()
    collection.collect(2)
    if subject == "rows":
        collection.judge(resets=True)
        return
    enough = collection.collect_until(
        lambda: len(collection.collector.episodes()) >= len(collection.envs)
    )
    arrived(enough, "episodes end after the reset")
    for episode in Counter(collection.collector.episodes()) - (true := true_episodes(collection)):
        raise Violation(
            "joined:statistic",
            f"an episode of {episode.length} steps with return {episode.total_reward:g} is "
            f"reported; the real ones are {sorted(map(tuple, true))}",
        )


@rule("ASYNC-4")
def test_results_go_to_the_right_env(rl_make_async_env: Maker[AsyncEnv]) -> None:
    """With uneven worker speeds, results are attributed to the right env and a repeated collection
    works."""
    flight = Flight(rl_make_async_env)
    if rl_make_async_env.has(Trait.INDEPENDENT):
        flight.launch([0, 1, 3])
        for env in (3, 0):
            flight.send([2])
            flight.rig.release([env])
            flight.await_results([2, env])
    elif rl_make_async_env.has(EnvTrait.WHOLE_BATCH) and rl_make_async_env.has(Trait.PROCESSES):
        flight.launch(flight.everyone)
        with released_one_by_one(flight.rig, flight.everyone[::-1]):
            flight.await_results(flight.everyone)
    else:
        flight.launch([])
    flight.send(flight.everyone if rl_make_async_env.has(EnvTrait.WHOLE_BATCH) else [3, 0])
    flight.keep_flying()


@rule("ASYNC-4")
@independent
def test_collection_with_a_slow_env(rl_make_collector: Maker[Collector]) -> None:
    collection, held = collecting_with_steps_in_flight(rl_make_collector, Probe(), 2)
    collection.collect(1)
    for env in reversed(held):
        collection.rig.release([env])

        def delivered(env: int = env) -> bool:
            return env in streams(collection.judge())

        require(collection.collect_until(delivered), "lost:row", f"sub-env {env} never delivered")


@rule("ASYNC-5", case="receive-first")
def test_receive_with_nothing_in_flight(rl_make_async_env: Maker[AsyncEnv]) -> None:
    """An asynchronous call made out of order works or raises, and never aborts or blocks."""
    flight = Flight(rl_make_async_env)
    with rl_make_async_env.may_refuse():
        flight.accept(flight.env.receive())


@rule("ASYNC-5", case="receive-twice")
@needs(EnvTrait.WHOLE_BATCH, without=[Trait.PROCESSES])
def test_second_receive_for_one_step(rl_make_async_env: Maker[AsyncEnv]) -> None:
    flight, _ = launched(rl_make_async_env, 0)
    with rl_make_async_env.may_refuse():
        flight.accept(flight.env.receive())


@rule("ASYNC-5", case="send-twice")
@independent
def test_second_step_for_a_busy_env(rl_make_async_env: Maker[AsyncEnv]) -> None:
    send_again(rl_make_async_env, 1)


@rule("ASYNC-5", case="send-twice-whole-batch")
@whole_batch
def test_second_step_for_a_busy_batch(rl_make_async_env: Maker[AsyncEnv]) -> None:
    send_again(rl_make_async_env, None)


def send_again(make: Maker[AsyncEnv], count: int | None) -> None:
    flight, held = launched(make, count)
    with released_one_by_one(flight.rig, held), make.may_refuse():
        flight.send(held)
    flight.land()


@rule("ASYNC-5", case="send-before-reset")
def test_step_before_the_first_reset(rl_make_async_env: Maker[AsyncEnv]) -> None:
    env = Flight(rl_make_async_env, reset=False).env
    asked = list(
        range(rl_make_async_env.size if rl_make_async_env.has(EnvTrait.WHOLE_BATCH) else 1)
    )
    with rl_make_async_env.may_refuse():
        results = env.send(np.zeros(len(asked), np.int64), asked)
        answered = (results if results.size else env.receive())["env"].tolist()
        message = f"sub-envs {asked} stepped, and {answered} answered"
        require(answered == asked, "unasked:result", message)


@rule("ASYNC-6")
@independent
def test_reset_of_idle_envs_leaves_the_busy(rl_make_async_env: Maker[AsyncEnv]) -> None:
    """Resetting idle sub-envs does not disturb those in flight."""
    flight = Flight(rl_make_async_env)
    flight.launch([1, 3])
    with released_one_by_one(flight.rig, [1, 3]):
        flight.reset([0, 2])
    flight.keep_flying()


@rule("ASYNC-7", level="should")
@needs(Trait.INDEPENDENT, Trait.TIMEOUT)
def test_replies_after_a_timeout(rl_make_async_env: Maker[AsyncEnv]) -> None:
    """After a wait that timed out, each later reply belongs to its own call, or the env refuses
    further calls."""
    go_on_after_a_timeout(rl_make_async_env, 2)


@rule("ASYNC-7", case="whole-batch")
@needs(EnvTrait.WHOLE_BATCH, Trait.TIMEOUT)
def test_replies_of_a_batch_after_a_timeout(rl_make_async_env: Maker[AsyncEnv]) -> None:
    # With shared memory, a race decides which part of a late reply is the first to be wrong.
    with signed("late:result"):
        go_on_after_a_timeout(rl_make_async_env, None)


def go_on_after_a_timeout(make: Maker[AsyncEnv], count: int | None) -> None:
    flight, _ = launched(make, count)
    try:
        early = flight.env.receive(timeout=0.02)
    except TimeoutError:
        pass
    else:
        raise Violation("unasked:result", f"the wait returned {early}, with every step held")
    with make.may_refuse():
        flight.land()
    flight.write_off()  # an env that will not wait again has given those steps up
    with make.may_refuse():
        flight.keep_flying()


@rule("ASYNC-8", level="should")
@parametrize("count", SOME_IN_FLIGHT)
def test_one_call_resets_everything(rl_make_async_env: Maker[AsyncEnv], count: int | None) -> None:
    """One call resets all sub-envs, whatever is in flight."""
    flight, held = launched(rl_make_async_env, count)
    with released_one_by_one(flight.rig, held), rl_make_async_env.may_refuse() as attempt:
        flight.reset(call=flight.env.force_reset)
    require(not attempt.refusal, "refused", f"the reset was refused: {attempt.refusal}")
    flight.keep_flying()
