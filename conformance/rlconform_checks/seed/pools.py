"""The SEED rules, on pools of a library's own envs."""

from itertools import combinations

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.native_pool import NativePool, PoolTrait
from pytest_rlconform.core.rows import under
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.playing import SHORT, Player, Turn, ends
from ..support.replaying import assert_same_streams, replay


@rule("SEED-1", case="twin")
@typical
def test_pools_of_one_seed_agree(rl_make_native_pool: Maker[NativePool]) -> None:
    """The same seed and actions give the same stream over several episodes."""
    first, second = (Player(rl_make_native_pool, limit=SHORT).turns(4 * SHORT) for _ in range(2))
    assert_same_streams(first, second, "not-repeatable", "another pool of the same seed")


@rule("SEED-1", case="seed-list")
@needs(PoolTrait.SEED_LIST, PoolTrait.OWN_SEEDS)
@typical
def test_pool_takes_a_seed_for_each_sub_env(rl_make_native_pool: Maker[NativePool]) -> None:
    seeds = [(40, 0, 40, 13)[env % 4] for env in range(rl_make_native_pool.size)]
    player = Player(rl_make_native_pool, seed=seeds, limit=SHORT)
    replay(player, player.turns(3 * SHORT))


def _assert_distinct(starts: dict[str, Turn], signature: str) -> None:
    seen = {name: under(turn.row, "observation") for name, turn in starts.items()}
    for one, other in combinations(seen, 2):
        same = all(np.array_equal(value, seen[other][key]) for key, value in seen[one].items())
        require(not same, signature, f"{one} and {other} start with the same observation")


@rule("SEED-2", case="starts")
@needs(PoolTrait.RANDOM_STARTS)
def test_sub_envs_of_a_pool_start_apart(rl_make_native_pool: Maker[NativePool]) -> None:
    """Sub-envs of one seeded batch get distinct random streams."""
    starts = {
        f"sub-env {env} under seed {seed}": stream[0]
        for seed in (0, 50)
        for env, stream in enumerate(Player(rl_make_native_pool, seed=seed).turns(1))
    }
    _assert_distinct(starts, "same-stream")


@rule("SEED-5", case="starts")
@needs(PoolTrait.RANDOM_STARTS)
def test_episodes_of_a_pool_start_apart(rl_make_native_pool: Maker[NativePool]) -> None:
    """An automatic reset continues the random stream instead of restarting it."""
    for env, stream in enumerate(Player(rl_make_native_pool, limit=2).episodes(2)):
        firsts = [0, *(end + 1 for end in ends(stream))]
        starts = {f"episode {n} of sub-env {env}": stream[at] for n, at in enumerate(firsts)}
        _assert_distinct(starts, "repeated-start")
