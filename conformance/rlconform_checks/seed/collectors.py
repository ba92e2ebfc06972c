"""A seeded collector's random actions and episodes."""

from typing import Any

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.roles.collector import Collector, Option
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.stamp import Stamp
from pytest_rlconform.core.traits import Trait

from ..support.collecting import Collection


def random_actions(make: Maker[Collector], seed: int) -> list[list[Any]]:
    """Eight for each sub-env. Two independent draws agree with a chance of 101**-8."""
    collection = Collection(make, random=True, options={Option.SEEDED}, seed=seed)
    collection.collect(2)
    actions = [[step.action for step in collection.rig.steps(env)] for env in collection.envs]
    make.close()
    return actions


@rule("SEED-3", case="collected")
@needs(Option.SEEDED, Trait.RANDOM_ACTIONS)
def test_seed_covers_a_collectors_random_actions(rl_make_collector: Maker[Collector]) -> None:
    first, again, other = (random_actions(rl_make_collector, seed) for seed in (7, 7, 80))
    require(first == again, "unseeded:action", "two collectors with one seed acted differently")
    arrived(first != other, "another seed gives other actions")


@rule("SEED-1", case="collected")
@needs(Option.SEEDED, Trait.TYPICAL)
def test_seeded_collectors_see_the_same_episodes(rl_make_collector: Maker[Collector]) -> None:
    def starts(seed: int) -> list[list[Stamp]]:
        probe = Probe(noisy=True)
        collection = Collection(rl_make_collector, probe, options={Option.SEEDED}, seed=seed)
        collection.collect(2)
        taken = [[step.start for step in collection.rig.steps(env)] for env in collection.envs]
        rl_make_collector.close()
        return taken

    first, again, other = map(starts, (0, 0, 80))
    require(first == again, "not-repeatable", "two collectors with one seed saw other episodes")
    require(first != other, "ignored:seed", "the collector's seed does not reach its envs")
