"""The DATA rules, on wrappers."""

import numpy as np

from pytest_rlconform.core.compare import assert_same_layout, show
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.wrapper import Space, Wrapper
from pytest_rlconform.core.rows import join, prefixed
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.wrapping.models import Event
from pytest_rlconform.core.wrapping.scenes import Spread

from ..support.cases import cases
from ..support.wrapping import Session, where


def _judge_member(event: Event, space: Space) -> None:
    lows = prefixed({path: bounds.low for path, bounds in space.items()}, "observation")
    assert_same_layout(prefixed(event.observation, "observation"), lows, where(event), dtypes=False)
    for path, (low, high, dtype) in space.items():
        value, name = event.observation[path], f"{where(event)}: {join('observation', path)}"
        message = f"{name} has dtype {value.dtype}, but its space declares {dtype}"
        require(np.can_cast(value.dtype, dtype), "wrong-dtype", message)
        require(
            ((low <= value) & (value <= high)).all(),
            "out-of-bounds",
            f"{name} is {show(value)}, but its space is from {show(low)} to {show(high)}",
        )


@rule("DATA-3")
@cases("spread", {"usual": None, "uneven": "uneven", "offset": "offset"}, everywhere=["usual"])
def test_observations_lie_in_the_space(
    rl_make_wrapper: Maker[Wrapper], spread: Spread | None
) -> None:
    """Every observation belongs to the space declared by the outermost wrapper.

    It has the declared keys and shapes, a dtype that fits without loss, and values within the
    bounds. The env's own bounds are alike, differ from element to element, or exclude zero.
    """
    session = Session(rl_make_wrapper, spread=spread).start().run(4)
    for space in session.wrapper.spaces():
        for event in session.seen:
            if event.observation or not event.ends:  # a lost one is for END-1
                _judge_member(event, space)
