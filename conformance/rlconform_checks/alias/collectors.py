"""A batch that a collector handed over stays as it was."""

from pytest_rlconform.core.compare import assert_same_rows
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import arrived, signed
from pytest_rlconform.core.roles import Collector
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.collecting import Collection


@rule("ALIAS-1", case="collected")
@needs(Trait.YIELDS, without=[Trait.STORES_BY_ENV])  # the batches are kept alike for any env
def test_batch_survives_the_next_ones(rl_make_collector: Maker[Collector]) -> None:
    collection, kept = Collection(rl_make_collector), []
    for _ in range(4):
        if (batch := collection.collector.collect()) is not None:
            kept.append((batch, batch.copy()))
    arrived(kept, "the collector hands over a batch")
    with signed("overwritten:batch"):
        for number, (batch, then) in enumerate(kept):
            assert_same_rows(batch, then, f"batch {number}, after later ones")
