"""The NEST rules, on wrappers."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.rules import rule

from ..support.predicting import judge
from ..support.wrapping import TOGETHER, Session


@rule("NEST-4", case="wrapped")
@needs(Wraps.NESTED, Wraps.MODELLED, without=[Wraps.PAIR])
def test_wrapper_treats_each_leaf_alike(rl_make_wrapper: Maker[Wrapper]) -> None:
    """A nested observation is treated like the same data in flat form."""
    judge(Session(rl_make_wrapper, TOGETHER).run_episodes())
