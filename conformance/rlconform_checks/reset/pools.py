"""The RESET rules, on pools of a library's own envs."""

from pytest_rlconform.core.compare import assert_same_layout
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.roles.native_pool import NativePool, PoolTrait
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.playing import SHORT, Player, Turn, ends, in_step
from ..support.replaying import assert_same_streams, judge, replay


@rule("RESET-1")
@in_step
@typical
@parametrize("how", ["all", param("by-id", marks=needs(PoolTrait.BY_ID))])
def test_pool_reset_cancels_the_pending_one(
    rl_make_native_pool: Maker[NativePool], how: str
) -> None:
    """An explicit reset cancels any pending autoreset, so the next action is applied."""
    player = Player(rl_make_native_pool, limit=SHORT)
    player.play_until(lambda stream: any(turn.ended for turn in player.streams[-1]))
    player.reset(None if how == "all" else player.envs[-1:])
    player.step()
    player.step()
    judge(player)


@rule("RESET-2", case="falls")
@needs(PoolTrait.CARTPOLE)
def test_pool_restarts_only_the_sub_env_that_ended(rl_make_native_pool: Maker[NativePool]) -> None:
    """One sub-env or agent finishing never restarts another."""
    player = Player(rl_make_native_pool)
    streams = player.episodes(2)
    arrived(len({ends(stream)[0] for stream in streams}) > 1, "episodes ended at different steps")
    judge(player, streams)


@rule("RESET-4")
@needs(PoolTrait.BY_ID)
@typical
@parametrize("some", [slice(-1, None), slice(None, 0, -1)], ids=["last", "reordered"])
def test_pool_resets_some_sub_envs(rl_make_native_pool: Maker[NativePool], some: slice) -> None:
    """A partial reset returns rows of the same structure and content in every execution mode."""
    player = Player(rl_make_native_pool, limit=SHORT)
    whole = player.reset()
    player.turns(3)
    part = player.reset(player.envs[some])
    assert_same_layout(part.at(0).columns, whole.at(0).columns, "a row of the partial reset")
    replay(player, player.turns(3 * SHORT))


def _next_turns(player: Player, seed: int | None = None) -> list[list[Turn]]:
    """From an explicit reset."""
    player.streams = [[] for _ in player.envs]
    player.reset(seed=seed)
    return player.turns(2 * SHORT)


@rule("RESET-5", case="seeded")
@needs(PoolTrait.RESEEDS)
@parametrize("used", [SHORT - 2, SHORT], ids=["mid-episode", "at-the-end"])
def test_reseeded_pool_is_like_a_fresh_one(
    rl_make_native_pool: Maker[NativePool], used: int
) -> None:
    """After an explicit seeded reset, a used env behaves like a fresh one."""
    player = Player(rl_make_native_pool, limit=SHORT)
    player.turns(1 + used)
    fresh = _next_turns(Player(rl_make_native_pool, seed=90, limit=SHORT))
    assert_same_streams(_next_turns(player, seed=90), fresh, "not-fresh", "a fresh pool")


@rule("RESET-5", case="unseeded")
@needs(PoolTrait.STEADY)
@in_step
def test_steps_leave_no_trace_after_a_reset(rl_make_native_pool: Maker[NativePool]) -> None:
    used, unused = (Player(rl_make_native_pool, limit=SHORT) for _ in range(2))
    arrived(not any(map(ends, used.turns(3))), "two steps in which no episode ended")
    unused.reset()
    beside = "a pool that took no step before this reset"
    assert_same_streams(_next_turns(used), _next_turns(unused), "not-fresh", beside)


@rule("RESET-5", case="lives")
@needs(PoolTrait.LIVES)
@in_step
def test_reset_starts_a_new_game(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool)
    full = player.reset()["info.lives"].tolist()
    player.episodes(1)
    lives = player.reset()["info.lives"].tolist()
    require(lives == full, "not-fresh", f"a reset gave {lives} lives, and the first one {full}")
    judge(player)
