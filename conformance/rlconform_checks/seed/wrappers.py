"""The SEED rules, on wrappers."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.wrapper import Wrapper
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.wrapping import Session


@rule("SEED-1", case="wrapped")
@typical
def test_seed_passes_the_wrapper(rl_make_wrapper: Maker[Wrapper]) -> None:
    """Any seed will do, since a wrapper may be there to choose it. Zero is the likeliest lost."""
    for probe in Session(rl_make_wrapper).start(0).probes:
        message = f"after a reset with the seed 0, no seed had reached sub-env {probe.env}"
        require(probe.journal.seeded.exists(), "lost:seed", message)
