"""Closing a collector, and a failure in one of its envs."""

import multiprocessing
from typing import Any

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles.collector import Collector, Option
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import typical
from ..support.collecting import Collection
from ..support.mishaps import never_closed, raised_by, settled


def closed_with_the_collector(collection: Collection) -> list[int]:
    """Step every sub-env, and close. Copies that a library made for a look took no steps."""
    arrived(collection.collect_until(lambda: all(collection.steps_taken())), "every sub-env steps")
    collection.make.abandon()  # it is closed here, and a second close may refuse
    collection.collector.close()
    calls = {env: collection.rig.calls(env, "close") for env in collection.envs}
    return [env for env, closes in calls.items() if any(close["steps"] for close in closes)]


@rule("LIFE-2", case="collector-unused")
@typical
def test_unused_collector_closes_twice(rl_make_collector: Maker[Collector]) -> None:
    collector = Collection(rl_make_collector).collector
    rl_make_collector.close()
    raised_by(collector.close)  # it may refuse; only a hang is a fault


@rule("LIFE-3", case="collector")
@needs(without=[Trait.STORES_BY_ENV])  # closing a batch of envs is checked on its own
def test_closing_a_collector_closes_its_envs(rl_make_collector: Maker[Collector]) -> None:
    others = set(multiprocessing.active_children())
    collection = Collection(rl_make_collector)
    closed = closed_with_the_collector(collection)
    left = [env for env in collection.envs if env not in closed]
    require(not left, "left:env", f"sub-envs {left} were never closed")
    workers = settled(lambda: len(set(multiprocessing.active_children()) - others))
    require(not workers, "left:process", f"{workers} of the workers still run after closing")


@rule("LIFE-4", case="collector")
@needs(Option.LENDS_ENVS)
def test_collector_leaves_a_lent_env_open(rl_make_collector: Maker[Collector]) -> None:
    closed = closed_with_the_collector(Collection(rl_make_collector, options={Option.LENDS_ENVS}))
    require(not closed, "closed:env", f"sub-envs {closed} were closed, though they were lent")
    owning = Collection(rl_make_collector)
    owning.collect(1)
    arrived(closed_with_the_collector(owning), "a collector closes envs that are not lent")


@rule("LIFE-5", case="collector")
@parametrize(
    "failure",
    [
        param("step", id="step", marks=typical),
        param("reset", id="reset", marks=needs(Trait.TYPICAL, without=[Trait.PROCESSES])),
        param("exit", id="exit", marks=needs(Trait.THOROUGH, Trait.PROCESSES)),
    ],
)
def test_env_failure_reaches_the_collectors_caller(
    rl_make_collector: Maker[Collector], failure: Any
) -> None:
    probe = Probe(script=(Episode(2),), fails_after=6, failure=failure)
    with never_closed(rl_make_collector):
        collection = Collection(rl_make_collector, probe)
        error = raised_by(lambda: collection.collect_until(lambda: False, limit=200))
    require(error, "silent-failure", "a sub-env failed, and 200 batches came as if it had not")
