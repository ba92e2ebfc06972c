"""A buffer treats a nested observation like a flat one."""

from pytest_rlconform.core.forms import BOX, Form, Leaf
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.roles.buffer import Normaliser
from pytest_rlconform.core.roles.replay import Offers
from pytest_rlconform.core.rules import rule

from ..support.replays import Make, storing
from ..support.tracker import EVERY_COLUMN, FILLS, Tracker

NESTED = Form("nested", {"pos": Leaf(), "sense.speed": Leaf(shape=(2,))})


@rule("NEST-4", case="normalised")
@storing(Offers.NORMALISER)
@parametrize("form", [param(BOX, id="flat"), param(NESTED, id="nested", marks=needs(Offers.DICTS))])
def test_samples_are_normalised(rl_make_buffer: Make, form: Form) -> None:
    """A nested observation is treated like the same data in flat form."""
    normaliser = Normaliser(mean=3, scale=4)
    tracker = Tracker(
        rl_make_buffer, FILLS["wrapped"], columns=EVERY_COLUMN, form=form, normaliser=normaliser
    )
    for _ in range(2):  # the first samples must leave the stored rows as they were
        tracker.judge_samples()
