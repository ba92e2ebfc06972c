"""A buffer keeps the ends of episodes."""

from pytest_rlconform.core.outcomes import arrived
from pytest_rlconform.core.probe import Episode
from pytest_rlconform.core.rules import rule

from ..support.replays import Make, basic, named
from ..support.tracker import FILLS, Tracker

ENDINGS = {
    "terminated": Episode(4),
    "truncated": Episode(4, terminated=False, truncated=True),
    "both": Episode(4, truncated=True),
}


@rule("END-3", case="buffer")
@basic()
def test_buffer_keeps_end_flags(rl_make_buffer: Make) -> None:
    """Terminated and truncated reach the caller as the env reported them, each alone and both
    together, in the declared encoding."""
    script, flags = tuple(ENDINGS.values()), ("terminated", "truncated")
    tracker = Tracker(rl_make_buffer, script=script, columns=flags, length=13)
    for _ in range(2):  # the second time, over other flags
        tracker.extend(12)
        tracker.judge()


@rule("END-4")
@basic()
@named("ending", {name: ENDINGS[name] for name in ("terminated", "truncated")})
def test_stored_step_has_its_next_observation(rl_make_buffer: Make, ending: Episode) -> None:
    """A stored step that can be bootstrapped carries its own next observation, unless the layout
    declares that it drops final ones."""
    tracker = Tracker(rl_make_buffer, script=(ending,), columns=["next_observation"])
    for steps in (FILLS["part-full"], 5):
        tracker.extend(steps)
        arrived(tracker.model.supply.ended[tracker.model.held].any(), "an episode's end is stored")
        tracker.judge()
