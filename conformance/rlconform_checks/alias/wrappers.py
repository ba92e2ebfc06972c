"""The ALIAS rules, on wrappers."""

import numpy as np

from pytest_rlconform.core.compare import show
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import typical
from ..support.twins import blame, by_chance, differences, differing_keys, same
from ..support.wrapping import OTHER_SEED, SEED, TOGETHER, Session, family, snapshot


@rule("ALIAS-1", case="wrapped")
@parametrize("later", [param("steps", id="steps"), param("reset", id="reset", marks=typical)])
def test_wrapper_leaves_what_it_returned(rl_make_wrapper: Maker[Wrapper], later: str) -> None:
    session = Session(rl_make_wrapper).start().run(4 if later == "steps" else 1)
    if later == "reset":
        session.reset()
    for number, (reply, rows) in enumerate(session.calls, 1):
        for then, now in zip(rows, snapshot(reply), strict=True):
            for key in then | now:
                require(
                    same(then.get(key), now.get(key)),
                    f"overwritten:{family(key.removeprefix('next_'))}",
                    f"call {number} returned {key} as {show(then.get(key))}, and later calls "
                    f"made that {show(now.get(key))}",
                )


def judge_arguments(session: Session) -> None:
    for passed, before in session.start().run(4).actions:
        message = f"the caller's actions were {show(before)}, and are {show(passed)} after the step"
        require(same(passed, before), "modified:action", message)


@rule("ALIAS-3", case="converted-action")
@needs(Wraps.ACTS)
def test_action_wrapper_leaves_the_actions(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge_arguments(Session(rl_make_wrapper))


@rule("ALIAS-3", case="wrapped")
@needs(Trait.TYPICAL, without=[Wraps.ACTS])
def test_wrapper_leaves_the_actions(rl_make_wrapper: Maker[Wrapper]) -> None:
    judge_arguments(Session(rl_make_wrapper))


@rule("ALIAS-5", case="two-wrappers")
@typical
def test_wrappers_share_no_state(rl_make_wrapper: Maker[Wrapper]) -> None:
    def play(seed: int = SEED, *, disturbed: bool = False) -> Session:
        session = Session(rl_make_wrapper, TOGETHER).start(seed).run(2)
        if disturbed:
            Session(rl_make_wrapper, salt=1).start(OTHER_SEED).run(1)
        return session.run(2)

    alone = play()
    if found := list(differences(play(disturbed=True).seen, alone.seen)):
        # Global generators are shared by design, and fresh ones differ from run to run.
        noisy = differing_keys(play(OTHER_SEED).seen, play().seen) | by_chance(rl_make_wrapper)
        blame(found, noisy, "shared", "if no second wrapper is in use")


@rule("ALIAS-5", case="wrapped-space")
@typical
def test_wrapping_leaves_the_envs_space(rl_make_wrapper: Maker[Wrapper]) -> None:
    session = Session(rl_make_wrapper)
    now = session.wrapper.wrapped_space()
    for path, (low, high, dtype) in session.layer.scene.space.items():
        got = now.get(path)
        require(
            got and got.dtype == dtype and all(map(np.array_equal, got[:2], (low, high))),
            "modified:space",
            f"wrapping changed what the env itself declares of {path or 'its observations'}",
        )
