"""A collector restarts the sub-envs that finished, and no others."""

from itertools import pairwise

from pytest_rlconform.core.judges import judge_rows, streams
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import Unsupported, arrived, require
from pytest_rlconform.core.probe import LONG, Episode, Probe
from pytest_rlconform.core.roles.collector import Collector, Option
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.collecting import STEPS, Collection


@rule("RESET-2", case="collected")
@typical
def test_collector_restarts_only_the_finished(rl_make_collector: Maker[Collector]) -> None:
    if rl_make_collector.size == 1:
        raise Unsupported("this variant has one sub-env")
    # Each sub-env soon reaches a long episode, and no two of them in the same step.
    script = (Episode(1), Episode(2), Episode(1), Episode(3), Episode(2), *LONG)
    collection = Collection(rl_make_collector, Probe(script=script))
    reached = collection.collect_until(lambda: min(collection.steps_taken()) > 10, limit=200)
    arrived(reached, "sub-envs finish while others go on")
    for stream in streams(judge_rows(collection.rows(), collection.probe)).values():
        for earlier, later in pairwise(stream):
            message = f"row {later.row}: {earlier.effect.stamp} was no end, yet a reset followed"
            require(later.start.step or earlier.effect.ended, "restarted:observation", message)


@rule("RESET-2", case="collector-partial")
@needs(Option.RESETS_SOME)
def test_collector_resets_the_chosen_sub_env_only(rl_make_collector: Maker[Collector]) -> None:
    collection = Collection(rl_make_collector, Probe(script=LONG), options={Option.RESETS_SOME})
    chosen = collection.envs[-1]
    collection.collect(1)
    collection.collector.reset_some([chosen])
    collection.collect(1)
    for env, stream in streams(collection.judge(resets=True)).items():
        restarted = not stream[STEPS].start.step
        require(restarted or env != chosen, "not-reset", f"sub-env {env} was not reset")
        message = f"resetting sub-env {chosen} restarted sub-env {env}"
        require(env == chosen or not restarted, "restarted:observation", message)
