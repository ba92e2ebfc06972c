"""The LIFE rules, on pools of a library's own envs."""

import gc

import psutil

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, parametrize
from pytest_rlconform.core.outcomes import Violation, require
from pytest_rlconform.core.roles.native_pool import NativePool, PoolTrait
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.playing import Player, in_step, settle


@rule("LIFE-1")
@in_step
@needs(PoolTrait.CARTPOLE)
@typical
@parametrize("extra", [-1, 1], ids=["too-few", "too-many"])
def test_pool_refuses_a_wrong_number_of_actions(
    rl_make_native_pool: Maker[NativePool], extra: int
) -> None:
    """An action batch of the wrong size raises promptly."""
    player = Player(rl_make_native_pool)
    player.reset()
    action = player.actions([0] * (len(player.envs) + extra))
    try:
        player.pool.step(action)
    except Exception:
        return
    raise Violation("accepted", f"{len(player.envs)} sub-envs took {len(action)} actions")


def _use(make: Maker[NativePool], turns: int) -> NativePool:
    """An asynchronous pool is left with steps in flight."""
    player = Player(make)
    if turns:
        player.turns(turns)
    return player.pool


@rule("LIFE-2")
@typical
@parametrize("turns", [0, 3], ids=["unused", "running"])
def test_pool_closes_twice(rl_make_native_pool: Maker[NativePool], turns: int) -> None:
    """Closing returns within a time limit in any state; a second close returns or refuses
    promptly."""
    pool = _use(rl_make_native_pool, turns)
    pool.close()
    with rl_make_native_pool.may_refuse():
        rl_make_native_pool.close()
    del pool
    gc.collect()  # a pool may stop its threads only now, and that must return too


@rule("LIFE-3", case="dropped")
@typical
def test_pool_releases_what_it_held(rl_make_native_pool: Maker[NativePool]) -> None:
    """Closing closes every env and releases processes and descriptors."""

    def held() -> dict[str, int]:
        process = psutil.Process()
        return {
            "threads": process.num_threads(),
            "processes": len(process.children()),
            "descriptors": process.num_fds() if psutil.POSIX else 0,
        }

    counts = []
    for _ in range(2):  # the first pool may load what all later ones share
        _use(rl_make_native_pool, 3)
        rl_make_native_pool.close()
        gc.collect()
        settle()
        counts.append(held())
    for kind, count in counts[1].items():
        message = f"a closed and dropped pool left {count - counts[0][kind]} more {kind} behind"
        require(count <= counts[0][kind], f"leaked:{kind}", message)
