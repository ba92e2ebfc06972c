"""Observations and actions come out of an estimator as they went in."""

from pytest_rlconform.core.actions import ACTION_SPACES
from pytest_rlconform.core.forms import DICT, SPACES, Form, Leaf
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.roles.estimator import Estimator, Habit, Makes
from pytest_rlconform.core.rules import rule

from ..support.cases import cases, typical
from ..support.estimating import Estimation

FORMS = {
    form.name: form
    for form in SPACES
    if form.name in ("matrix", "image", "discrete", "multi-discrete", "multi-binary")
}


@rule("DATA-4", case="targets-action")
@needs(Habit.KEEPS_ROWS)
@cases("space", ACTION_SPACES, everywhere=["box-2x3"])
def test_targets_keep_every_action_shape(rl_make_estimator: Maker[Estimator], space: Leaf) -> None:
    Estimation(rl_make_estimator, action=space).extend().judge()


@rule("DATA-4", case="targets-observation")
@needs(Habit.KEEPS_ROWS, without=[Makes.GOALS])
@typical
@parametrize(
    "form",
    [
        *(param(form, id=name) for name, form in FORMS.items()),
        param(DICT, id="dict", marks=needs(Habit.DICTS, Habit.ARRAYS)),
    ],
)
def test_targets_keep_every_observation_shape(
    rl_make_estimator: Maker[Estimator], form: Form
) -> None:
    Estimation(rl_make_estimator, form=form).extend().judge()
