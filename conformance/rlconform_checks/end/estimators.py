"""What an estimator's rows are bootstrapped from at an episode's end."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.roles.estimator import Estimator
from pytest_rlconform.core.rules import rule

from ..support.estimating import Estimation, relabelling, windowed
from ..support.steps import MIXED, TRUNCATIONS


@rule("END-4", case="horizon-1")
@windowed
def test_window_of_one_step_is_that_step(rl_make_estimator: Maker[Estimator]) -> None:
    Estimation(rl_make_estimator, MIXED, horizon=1).extend().judge()


@rule("END-4", case="hindsight")
@relabelling
def test_relabelled_truncation_can_be_bootstrapped(rl_make_estimator: Maker[Estimator]) -> None:
    Estimation(rl_make_estimator, TRUNCATIONS).extend().judge()
