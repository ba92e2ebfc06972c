"""The END rules, on pools of a library's own envs."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, parametrize
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.roles.native_pool import NativePool, PoolTrait
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import typical
from ..support.playing import SHORT, Player, Turn, ends
from ..support.replaying import aged, judge, replay


@rule("END-1")
@needs(PoolTrait.CARTPOLE)
@parametrize("limit", [None, SHORT], ids=["fall", "limit"])
def test_pool_gives_the_last_observation(
    rl_make_native_pool: Maker[NativePool], limit: int | None
) -> None:
    """The last observation of every episode reaches the caller, in the place the declared autoreset
    mode names."""
    player = Player(rl_make_native_pool, limit=limit)
    judge(player, player.episodes(2))


def _assert_cut_at_the_limit(player: Player, streams: list[list[Turn]]) -> None:
    make, limit = player.make, player.plan.limit
    for env, stream in enumerate(streams):
        for turn, (first, age) in zip(stream, aged(make, stream, limit), strict=True):
            where = f"step {age} of sub-env {env}, under a limit of {limit},"
            due = age == limit and not first
            require(turn.ended or not due, "limit-ignored", f"{where} did not end the episode")
            if not first and not make.has(PoolTrait.ONE_END_FLAG):
                truncated = turn.row["truncated"]
                folded = turn.row["terminated"] and make.has(Trait.FOLDS_FLAGS)
                message = f"{where} has truncated={truncated}"
                require(truncated == (due and not folded), "wrong-flag:truncated", message)


@rule("END-3", case="limit")
def test_pool_truncates_at_the_limit(rl_make_native_pool: Maker[NativePool]) -> None:
    """Terminated and truncated reach the caller as the env reported them, each alone and both
    together, in the declared encoding."""
    player = Player(rl_make_native_pool, limit=SHORT)
    streams = player.turns(3 * SHORT)
    _assert_cut_at_the_limit(player, streams)
    arrived(any(map(ends, streams)), "an episode ended")


@rule("END-3", case="fall")
@needs(PoolTrait.CARTPOLE, without=[PoolTrait.ONE_END_FLAG])
def test_pool_terminates_at_a_fall(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool)
    streams = player.episodes(2)
    judge(player, streams)
    _assert_cut_at_the_limit(player, streams)


@rule("END-3", case="both")
@needs(PoolTrait.CARTPOLE, without=[PoolTrait.ONE_END_FLAG])
@typical
def test_pool_tells_a_fall_at_the_limit(rl_make_native_pool: Maker[NativePool]) -> None:
    unlimited = Player(rl_make_native_pool).episodes(1)
    step, env = min((ends(stream)[0], env) for env, stream in enumerate(unlimited))
    player = Player(rl_make_native_pool, limit=step)
    streams = player.turns(step + 1)
    message = (
        f"the pole of sub-env {env} fell in step {step}, the last allowed; terminated is False"
    )
    require(streams[env][step].row["terminated"], "lost:terminated", message)
    _assert_cut_at_the_limit(player, streams)


@rule("END-3", case="lives")
@needs(PoolTrait.LIVES)
def test_pool_counts_the_limit_across_lives(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool, limit=60)
    streams = player.turns(70)
    _assert_cut_at_the_limit(player, streams)
    judge(player, streams)
    arrived(any(len(ends(stream)) > 1 for stream in streams), "a life was lost before the limit")


@rule("END-7", case="one-step")
@typical
def test_pool_delivers_episodes_of_one_step(rl_make_native_pool: Maker[NativePool]) -> None:
    """Episodes of one step, and episodes that end together in all sub-envs, are delivered like any
    other."""
    player = Player(rl_make_native_pool, limit=1)
    streams = player.turns(7)
    _assert_cut_at_the_limit(player, streams)
    replay(player, streams)
