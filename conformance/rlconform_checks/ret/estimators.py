"""Returns: n-step rows, advantages and relabelled rewards equal a direct calculation."""

from typing import Any

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Violation, arrived, require
from pytest_rlconform.core.probe import Episode
from pytest_rlconform.core.roles.estimator import Estimator, Formula, Habit, Makes
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.rules import rule

from ..support.cases import cases, thorough, typical
from ..support.estimating import COUNT, Estimation, relabelling, valued, windowed
from ..support.steps import ENDS, MIXED, RUNNING, TERMINATIONS, TRUNCATIONS
from ..support.targets import Targets, differing

Script = tuple[Episode, ...]
MOSTLY_ONE_STEP = (TRUNCATIONS[3], *[Episode(1)] * 7)


def by_step(targets: Targets) -> Rows:
    """A row for each flat step. One that has no target gets some other step's."""
    rows = np.zeros(targets.steps.size, int)
    rows[targets.positions] = np.arange(targets.rows.size)
    return targets.rows.at(rows)


@rule("RET-1")
@windowed
@needs(Habit.ADDS_TOGETHER)
@parametrize(
    "sizes",
    [
        param((), id="one-by-one", marks=needs(Habit.ADDS_SINGLY)),
        param((1,) * COUNT, id="chunks-of-1", marks=needs(Habit.ADDS_SINGLY)),
        param((2, 3, 2, 7, 4, 8), id="uneven-chunks"),
    ],
)
def test_windows_do_not_depend_on_how_steps_are_added(
    rl_make_estimator: Maker[Estimator], sizes: tuple[int, ...]
) -> None:
    """Adding steps one at a time gives the same rows as adding them together."""
    together = Estimation(rl_make_estimator, MIXED).extend().targets()
    apart = Estimation(rl_make_estimator, MIXED)
    for size in sizes:
        apart.extend(size)
    while apart.added < COUNT:
        apart.estimator.add(apart.steps.at(np.s_[:, apart.added]).copy())
        apart.added += 1
    targets = apart.targets()
    present = np.isin(np.arange(targets.steps.size), together.positions)
    targets.judge_presence(present, present)
    targets.compare(by_step(together).at(targets.positions), fault="differs")


@rule("RET-2")
@windowed
@parametrize(
    ("script", "horizon"),
    [
        param(RUNNING, 3, id="running"),
        *(param(script, 3, id=name) for name, script in ENDS.items()),
        param(TERMINATIONS, 2, id="horizon-2", marks=typical),
        param((Episode(4), Episode(1), Episode(3)), 5, id="short-episodes", marks=typical),
    ],
)
def test_windows_match_a_direct_calculation(
    rl_make_estimator: Maker[Estimator], script: Script, horizon: int
) -> None:
    """n-step rows match a direct calculation, stop at episode ends, and an unsupported horizon is
    not ignored quietly.

    Whether the end flags move to the window's end is a convention that a variant declares. A
    warning that names the horizon counts as refusing it.
    """
    Estimation(rl_make_estimator, script, horizon=horizon).extend().judge()


@rule("RET-2", case="undiscounted")
@windowed
@typical
def test_windows_without_a_discount(rl_make_estimator: Maker[Estimator]) -> None:
    Estimation(rl_make_estimator, horizon=6, gamma=1.0).extend().judge()


@rule("RET-2", case="horizon")
@needs(Makes.WINDOWS_OR_REFUSAL)
def test_horizon_is_applied_or_refused(rl_make_estimator: Maker[Estimator]) -> None:
    with rl_make_estimator.may_refuse():
        estimation = Estimation(rl_make_estimator, RUNNING, horizon=4).extend()
        targets = estimation.targets()
        own = estimation.steps.flat()["reward"][targets.positions]
        require(
            differing("reward", targets.rows["reward"], own).any(),
            "ignored:horizon",
            "a horizon of 4 was asked for, and without a word every row holds one step's reward",
        )
        estimation.judge()


@rule("RET-3")
@valued
@cases(
    "script",
    ENDS | {"mixed": MIXED, "running": RUNNING, "mostly-one-step": MOSTLY_ONE_STEP},
    everywhere=["terminations", "truncations", "both-flags"],
)
def test_advantages_bootstrap_at_truncations_only(
    rl_make_estimator: Maker[Estimator], script: Script
) -> None:
    """Advantages bootstrap at a truncation and not at a termination, in every implementation
    offered.

    Value targets and advantages are compared with the formula at every step. The end of the data
    is bootstrapped like a truncation, and a step with both flags is a termination.
    """
    Estimation(rl_make_estimator, script).extend().judge()


@rule("RET-3", case="edge")
@valued
@typical
@parametrize(
    "options",
    [
        param({"gamma": 1.0, "trace": 1.0}, id="undiscounted"),
        param({"trace": 0.0}, id="lambda-0", marks=needs(Formula.TRACE)),
        param({"count": 1}, id="one-step"),
        param({"count": 6}, id="ends-at-the-cut"),
    ],
)
def test_advantages_at_the_ends_of_each_range(
    rl_make_estimator: Maker[Estimator], options: dict[str, Any]
) -> None:
    Estimation(rl_make_estimator, TERMINATIONS, **options).extend().judge()


@rule("RET-4")
@needs(without=[Makes.GOALS, Makes.WINDOWS_OR_REFUSAL])
def test_episodes_do_not_leak_into_each_other(rl_make_estimator: Maker[Estimator]) -> None:
    """Changing one episode's data never changes another episode's targets.

    Every second episode gets other rewards, values and policy ratios, and then the others do.
    """
    plain = Estimation(rl_make_estimator, MIXED).extend().targets()
    for parity in (0, 1):
        estimation = Estimation(rl_make_estimator, MIXED)
        changed = estimation.steps["stamp"][..., :2].sum(axis=-1) % 2 == parity
        for key, shift in {"reward": 300, "value": 500, "next_value": 500, "log_ratio": -1}.items():
            estimation.steps[key][changed] += shift
        targets = estimation.extend().targets()
        before = by_step(plain).at(targets.positions).select("reward", "target", "advantage")
        inside = changed.ravel()[targets.positions]
        targets.compare(before, ~inside, "leaked")
        try:
            targets.compare(before, inside)
        except Violation:
            continue
        arrived(False, "the changed episodes get other targets")


BEYOND_INT16 = (Episode(5), Episode(32_900, terminated=False, truncated=True), Episode(200))


@rule("RET-5")
@needs(without=[Makes.GOALS, Makes.WINDOWS_OR_REFUSAL])
@parametrize(
    ("script", "count"),
    [
        param(None, 300, id="300-steps", marks=typical),
        param(BEYOND_INT16, 33_000, id="33000-steps", marks=needs(Habit.VECTORISED)),
        param(MIXED, 33_000, id="8000-episodes", marks=[needs(Habit.VECTORISED), valued, typical]),
        param(
            RUNNING,
            66_000,
            id="66000-steps",
            marks=[thorough, needs(Habit.VECTORISED)],
        ),
    ],
)
def test_targets_stay_right_in_long_sequences(
    rl_make_estimator: Maker[Estimator], script: Script | None, count: int
) -> None:
    """Targets stay right for lengths beyond small-integer limits.

    Lengths pass 2**8 and 2**15, and in a thorough run 2**16.
    """
    Estimation(rl_make_estimator, script or RUNNING, count).extend().judge()


@rule("RET-5", case="horizon-260")
@windowed
@typical
def test_long_horizon(rl_make_estimator: Maker[Estimator]) -> None:
    Estimation(rl_make_estimator, count=270, horizon=260, gamma=255 / 256).extend().judge()


@rule("RET-5", case="hindsight")
@relabelling
@typical
def test_goals_in_a_long_episode(rl_make_estimator: Maker[Estimator]) -> None:
    Estimation(rl_make_estimator, (Episode(260), Episode(3)), 263).extend().judge()


@rule("RET-6")
@relabelling
@cases("script", {"terminations": TERMINATIONS, "mixed": MIXED}, everywhere=["mixed"])
def test_relabelled_reward_follows_from_the_row(
    rl_make_estimator: Maker[Estimator], script: Script
) -> None:
    """A relabelled reward equals the reward function applied to the relabelled row.

    The new goal is one that the declared strategy can pick, the next observation carries it too,
    and the rest of the row is as stored. Sampling again starts from the stored goals.
    """
    estimation = Estimation(rl_make_estimator, script).extend(COUNT // 2)
    estimation.judge()
    estimation.extend().judge()
