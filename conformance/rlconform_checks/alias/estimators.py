"""An estimator shares no memory with its caller, and leaves the arguments alone."""

from pytest_rlconform.core.compare import assert_same_leaves, assert_same_rows
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import signed
from pytest_rlconform.core.roles.estimator import Estimator, Habit
from pytest_rlconform.core.rows import Rows, flatten
from pytest_rlconform.core.rules import rule

from ..support.estimating import COUNT, Estimation, any_estimator
from ..support.steps import MIXED


def scribble(rows: Rows) -> None:
    for column in rows.columns.values():
        column[...] = 0


@rule("ALIAS-3", case="targets")
@any_estimator
def test_estimator_leaves_its_arguments_alone(rl_make_estimator: Maker[Estimator]) -> None:
    estimation = Estimation(rl_make_estimator, MIXED)
    estimator, given = estimation.estimator, estimation.steps.copy()
    estimator.extend(given)
    estimator.targets()
    with signed("modified:argument"):
        assert_same_rows(given, estimation.steps, "the steps, after the call")
        for name, now, then in estimator.handed.arguments:
            assert_same_leaves(flatten(now, name), flatten(then, name), "after the call")


@rule("ALIAS-6", case="targets")
@any_estimator
@needs(Habit.RING)
def test_targets_do_not_follow_the_callers_arrays(rl_make_estimator: Maker[Estimator]) -> None:
    Estimation(rl_make_estimator).extend(COUNT // 2).extend().judge()  # any fault here is another
    estimation = Estimation(rl_make_estimator)
    estimation.added = COUNT // 2
    given = estimation.steps.at((slice(None), slice(estimation.added))).copy()
    estimation.estimator.extend(given)
    scribble(given)
    with signed("aliased:row"):
        estimation.extend().judge()
