"""A buffer's two ways of adding rows agree."""

from pytest_rlconform.core.compare import assert_same_rows
from pytest_rlconform.core.roles.replay import Offers
from pytest_rlconform.core.rules import rule

from ..support.replays import Make, basic
from ..support.tracker import FILLS, Tracker


@rule("RET-1", case="add-or-extend")
@basic()
def test_buffer_adds_as_it_extends(rl_make_buffer: Make) -> None:
    """Adding steps one at a time gives the same rows as adding them together."""
    together, singly = Tracker(rl_make_buffer, FILLS["wrapped"]), Tracker(rl_make_buffer)
    singly.add(FILLS["wrapped"])
    singly.judge()
    together.judge()
    if rl_make_buffer.has(Offers.LISTING):
        assert_same_rows(singly.buffer.stored(), together.buffer.stored(), singly.story)
