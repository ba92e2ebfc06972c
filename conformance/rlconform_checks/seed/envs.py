"""The SEED rules, for vector envs."""

from itertools import combinations

from pytest_rlconform.core.actions import ACTION_SPACES
from pytest_rlconform.core.forms import Leaf
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import arrived, require
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from ..support.cases import cases, typical
from ..support.env_spaces import GYMNASIUM_ACTIONS
from ..support.seeding import (
    NOISY,
    SEED,
    assert_same_streams,
    draws,
    fresh_streams,
    random_actions,
    seeded_results,
    streams_from,
    under_two_hash_seeds,
)
from ..support.stepping import Stepper, start_method

Make = Maker[FullVectorEnv]
seeds = needs(EnvTrait.SEEDS)


@rule("SEED-1", case="repeat")
@seeds
@typical
def test_same_seed_gives_the_same_stream(rl_make_vector_env: Make) -> None:
    """The same seed and actions give the same stream over several episodes.

    Another seed gives another stream, and zero is a seed like any other. Where a library documents
    which seed each sub-env gets, it gets that one.
    """
    stepper = Stepper.of(rl_make_vector_env, NOISY, reset=False)
    first, other = streams_from(stepper, 0), streams_from(stepper, SEED)
    for env in first:
        message = f"sub-env {env} drew {draws(first[env])} with seed 0, and again with seed {SEED}"
        require(draws(first[env]) != draws(other[env]), "seed-ignored", message)
    stepper = Stepper.of(rl_make_vector_env, NOISY)
    stepper.reset()  # so that a seed which does not arrive leaves this stream further on
    assert_same_streams(streams_from(stepper, 0), first, "unrepeatable", "in a second instance")


@rule("SEED-1", case="seed")
@needs(EnvTrait.SEEDS, EnvTrait.CONSECUTIVE_SEEDS)
@cases("listed", {"int": False, "list": True}, everywhere=["int"])
def test_each_env_gets_its_seed(rl_make_vector_env: Make, listed: bool) -> None:
    make = rl_make_vector_env
    due = [40 - 7 * env if listed else SEED + env for env in range(make.size)]
    make(Probe(rig=make.rig).times(make.size)).seeded_reset(list(due) if listed else SEED)
    for env, seed in enumerate(due):
        got = [call["seed"] for call in make.rig.calls(env, "reset") if call["seed"] is not None]
        require(got == [seed], "wrong:seed", f"sub-env {env} was seeded with {got}, not {seed}")


@rule("SEED-2")
@seeds
@typical
def test_sub_envs_get_distinct_streams(rl_make_vector_env: Make) -> None:
    """Sub-envs of one seeded batch get distinct random streams."""
    make = rl_make_vector_env
    streams = fresh_streams(make)
    if make.size == 1:  # a lone env has no neighbour but the one seeded next
        streams[1] = fresh_streams(make, SEED + 1)[0]
    for one, other in combinations(streams, 2):
        shared = sorted({*draws(streams[one])} & {*draws(streams[other])})
        require(not shared, "shared-stream", f"sub-envs {one} and {other} both drew {shared}")


@rule("SEED-3")
@needs(EnvTrait.SEEDS_ACTIONS, Trait.TYPICAL)
@parametrize("seed_method", [False, True], ids=["plain", "env-with-seed-method"])
def test_seeding_covers_random_actions(rl_make_vector_env: Make, seed_method: bool) -> None:
    """Where seeding is documented to cover random actions, it does so in every execution mode.

    Unseeded draws would agree by chance less than once in 10**15 runs.
    """
    probe = Probe(noisy=True, seed_method=seed_method)
    first, other = random_actions(rl_make_vector_env, probe, SEED, SEED + 100)
    (again,) = random_actions(rl_make_vector_env, probe, SEED)
    require(first == again, "unrepeatable", "one seed gave two sequences of random actions")
    require(first != other, "seed-ignored", "two seeds gave the same random actions")


@rule("SEED-4", case="hash-seed")
@needs(EnvTrait.SEEDS, EnvTrait.HASH_SEEDS)
@parametrize(
    "spaces",
    [
        param({}, id="stream", marks=needs(without=[EnvTrait.SEEDS_ACTIONS])),
        param(
            ACTION_SPACES | {name: GYMNASIUM_ACTIONS[name] for name in ("dict", "tuple")},
            id="numeric-actions",
            marks=needs(EnvTrait.SEEDS_ACTIONS),
        ),
        param(
            {"text": GYMNASIUM_ACTIONS["text"]},
            id="text-actions",
            marks=needs(EnvTrait.SEEDS_ACTIONS, EnvTrait.ALL_SPACES),
        ),
    ],
)
def test_hash_seed_does_not_matter(rl_make_vector_env: Make, spaces: dict[str, Leaf]) -> None:
    """Seeded results do not depend on the process, its start method or its hash seed."""
    one, other = under_two_hash_seeds(seeded_results, rl_make_vector_env.variant, spaces)
    for name in one:
        require(
            one[name] == other[name],
            "hash-seed",
            f"the seeded {name} begin {one[name][:3]} with PYTHONHASHSEED=1, and "
            f"{other[name][:3]} with 2",
        )


@rule("SEED-4", case="start-method")
@needs(EnvTrait.SEEDS, Trait.PROCESSES, Trait.TYPICAL)
def test_start_method_does_not_matter(rl_make_vector_env: Make) -> None:
    usual = fresh_streams(rl_make_vector_env)
    with start_method("fork"):
        forked = fresh_streams(rl_make_vector_env)
    assert_same_streams(forked, usual, "start-method", "under fork")


@rule("SEED-5")
@seeds
def test_later_resets_continue_the_stream(rl_make_vector_env: Make) -> None:
    """An automatic reset continues the random stream instead of restarting it.

    So does an explicit reset without a seed.
    """
    stepper = Stepper.of(rl_make_vector_env, NOISY, reset=False)
    streams = streams_from(stepper, SEED)
    stepper.reset()
    for env, stream in streams.items():
        drawn = draws([*stream, stepper.stamps[env]])
        arrived(drawn[3:], "a sub-env begins four episodes")
        message = f"the episodes of sub-env {env} began with the draws {drawn}"
        require(len(set(drawn)) == len(drawn), "restarted:stream", message)
