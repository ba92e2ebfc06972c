"""The STEP rules, on wrappers."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.predicting import judge
from ..support.wrapping import ENDLESS, Session


@rule("STEP-6", case="wrapped")
@needs(Trait.PARTIAL_STEP, Wraps.MODELLED)
def test_partial_step_leaves_the_others_wrapper_state(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper, ENDLESS).start()
    for envs in (None, [1], None, None):
        session.step(envs)
    judge(session)
