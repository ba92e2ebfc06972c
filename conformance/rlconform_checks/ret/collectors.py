"""Advantages that a collector computes as it goes."""

import numpy as np

from pytest_rlconform.core.judges import streams
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, parametrize
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles.collector import GAMMA, TRACE, Collector, Option, value_of
from pytest_rlconform.core.roles.estimator import EstimatorPlan, Formula
from pytest_rlconform.core.rules import rule

from ..support.collecting import Collection
from ..support.steps import ENDS
from ..support.targets import Targets

STEPS = 6


@rule("RET-3", case="collected")
@needs(Option.CRITIC)
@parametrize("script", ENDS.values(), ids=list(ENDS))
def test_collected_advantages_bootstrap_at_truncations_only(
    rl_make_collector: Maker[Collector], script: tuple[Episode, ...]
) -> None:
    probe = Probe(script=script)
    collection = Collection(rl_make_collector, probe, steps=STEPS, options={Option.CRITIC})
    collection.collect()
    lanes = list(streams(collection.judge()).values())
    rows = collection.rows().at(np.array([[step.row for step in lane] for lane in lanes]))
    rows |= {
        "stamp": np.array([[step.start[:3] for step in lane] for lane in lanes]),
        "value": value_of(rows["observation"]),
        "next_value": value_of(rows["next_observation"]),
    }
    plan = EstimatorPlan(probe, STEPS, gamma=GAMMA, trace=TRACE)
    for first in range(0, rows.shape[1], STEPS):
        batch = rows.at(np.s_[:, first : first + STEPS])
        Targets(
            batch, batch.select("advantage", "target"), plan, {Formula.TRACE}
        ).judge_advantages()
