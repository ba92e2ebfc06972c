"""The ASYNC rules, on pools of a library's own envs."""

from collections.abc import Callable

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.native_pool import NativePool, PoolTrait
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.playing import SHORT, Player, settle
from ..support.replaying import judge, replay

in_order = needs(PoolTrait.ASYNC, PoolTrait.IN_ORDER)


@rule("ASYNC-1", case="start")
@in_order
@parametrize("count", [0, 2, None], ids=["none", "several", "all"])
def test_pool_starts_anew_with_steps_in_flight(
    rl_make_native_pool: Maker[NativePool], count: int | None
) -> None:
    player = Player(rl_make_native_pool)
    player.reset()
    if busy := player.envs[:count]:
        player.send(busy)
    with rl_make_native_pool.may_refuse() as attempt:
        player.start()
    while player.in_flight:
        rows = player.pool.receive()
        late = [int(r["env"]) for r in rows.each() if r.get("elapsed") or not r.get("first", True)]
        message = f"after the reset, the sub-envs {late} gave steps from before it"
        require(attempt.refusal or not late, "stale:step", message)
        player.record(rows)
    judge(player, player.turns(2 * SHORT))


@rule("ASYNC-4", case="held-back")
@needs(PoolTrait.ASYNC)
def test_pool_attributes_results_at_uneven_paces(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool, limit=SHORT)
    player.reset()
    for held in (1, 0):
        for _ in range(2 * SHORT):
            player.step([env for env in player.envs[::-1] if env != held])
    streams = player.turns(3 * SHORT)
    replay(player, [stream[: 3 * SHORT] for stream in streams])


def _start_again_and_again(player: Player) -> None:
    for _ in range(12):
        player.pool.start()
        settle()
    player.pool.receive()


def _send_twice(player: Player) -> None:
    player.reset()
    for _ in range(2):
        player.pool.send(player.actions(player.envs), player.envs)
        settle()
    player.pool.receive()


def _receive_unasked(player: Player) -> None:
    player.reset()
    rows = player.pool.receive()
    require(not rows.size, "wrong-env", f"{rows.size} results came with nothing in flight")


def _step_first(player: Player) -> None:
    player.step()
    judge(player)


@rule("ASYNC-5", case="pool")
@parametrize(
    "calls",
    [
        param(_start_again_and_again, id="start-repeatedly", marks=in_order),
        param(_send_twice, id="send-twice", marks=in_order),
        param(_receive_unasked, id="receive-unasked", marks=in_order),
        param(_step_first, id="step-before-reset", marks=typical),
    ],
)
def test_pool_survives_calls_out_of_order(
    rl_make_native_pool: Maker[NativePool], calls: Callable[[Player], None]
) -> None:
    player = Player(rl_make_native_pool)
    with rl_make_native_pool.may_refuse():
        calls(player)


@rule("ASYNC-6", case="start")
@needs(PoolTrait.ASYNC, PoolTrait.RESETS_IDLE)
def test_pool_resets_idle_sub_envs(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool)
    player.reset()
    player.send(player.envs[:2])
    player.start(player.envs[2:])
    replay(player, player.turns(SHORT))
