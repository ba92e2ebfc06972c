"""The STEP rules, on pools of a library's own envs."""

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.native_pool import NativePool, PoolTrait
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.playing import SHORT, Player
from ..support.replaying import judge, replay


@rule("STEP-1", case="replay")
def test_pool_gives_each_sub_env_its_own_stream(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool, limit=SHORT)
    replay(player, player.turns(3 * SHORT))


@rule("STEP-1", case="filler")
def test_pool_gives_no_reward_between_episodes(rl_make_native_pool: Maker[NativePool]) -> None:
    for env, stream in enumerate(Player(rl_make_native_pool, limit=SHORT).episodes(1)):
        reward = stream[-1].row["reward"]
        message = f"the step that only resets sub-env {env} has the reward {reward}, expected 0"
        require(not reward, "wrong-filler", message)


@rule("STEP-2", case="equations")
@needs(PoolTrait.CARTPOLE)
def test_pool_applies_each_action(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool)
    judge(player, player.turns(40))


@rule("STEP-2", case="reordered")
@needs(PoolTrait.BY_ID, PoolTrait.CARTPOLE)
def test_pool_applies_actions_by_id(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool)
    player.reset()
    for _ in range(8):
        player.step(player.envs[:0:-1])
    judge(player)


@rule("STEP-6", case="by-id")
@needs(PoolTrait.BY_ID)
@typical
def test_pool_steps_some_sub_envs(rl_make_native_pool: Maker[NativePool]) -> None:
    player = Player(rl_make_native_pool, limit=SHORT)
    player.reset()
    envs = player.envs
    for some in [envs[-1:], envs[1:], envs[::2], envs[:1], envs] * 3:
        player.step(some)
    replay(player)
