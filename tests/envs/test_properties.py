"""Against Gymnasium's own `contains`, on generated spaces."""

from itertools import islice

import numpy as np
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from pytest_rlconform.envs.columns import Column
from pytest_rlconform.envs.drivers.spaces import dial_for, judge_space
from pytest_rlconform.envs.frozen import differences, freeze, thaw
from pytest_rlconform.envs.source import literal
from pytest_rlconform.envs.tactics import Player, repertoire

shapes = st.sampled_from([(), (1,), (3,), (2, 2)])
starts, sizes = st.integers(-3, 3), st.integers(1, 5)
leaves = st.one_of(
    st.builds(lambda n, start: spaces.Discrete(n, start=start), sizes, starts),
    st.builds(spaces.MultiDiscrete, st.lists(sizes, min_size=1, max_size=3)),
    st.builds(spaces.MultiBinary, sizes),
    st.builds(
        lambda low, n, shape: spaces.Box(low, low + n, shape, np.int16), starts, sizes, shapes
    ),
    st.builds(
        spaces.Box,
        st.sampled_from([-np.inf, -0.1, 0.0]),
        st.sampled_from([np.inf, 0.3, 1e30]),
        shapes,
        st.sampled_from([np.float32, np.float64]),
    ),
)
trees = st.recursive(
    leaves,
    lambda inner: (
        st.builds(spaces.Tuple, st.lists(inner, min_size=1, max_size=2))
        | st.builds(spaces.Dict, st.dictionaries(st.sampled_from("ab"), inner, min_size=1))
    ),
    max_leaves=4,
)
seeds = st.integers(0, 99)


def failures(value, space):
    column = Column(("observation",), [freeze(value)], [0])
    return [fault for fault in judge_space(column, space, "space") if not fault.soft]


@given(trees, seeds)
def test_every_tactic_stays_in_the_space(space, seed):
    dial = dial_for(space)
    for tactic in islice(repertoire(gentle=False), 14):
        player = Player(tactic, np.random.default_rng(seed))
        for action in (player.pick(None, dial, None) for _ in range(3)):
            assert action in space
            assert not failures(action, space)


@given(trees, trees, seeds)
def test_what_a_space_refuses_is_a_failure(space, other, seed):
    other.seed(seed)
    value = other.sample()
    try:
        refused = value not in space
    except (TypeError, ValueError):
        refused = True
    assert not refused or failures(value, space) or isinstance(space, spaces.Tuple)


@given(st.lists(sizes, min_size=1, max_size=3), seeds)
def test_masked_action_is_never_picked(counts, seed):
    rng = np.random.default_rng(seed)
    mask = [(rng.random(n) < 0.4) | (np.arange(n) == rng.integers(n)) for n in counts]
    dial = dial_for(spaces.MultiDiscrete(counts))
    for tactic in islice(repertoire(gentle=False), 8):
        action = Player(tactic, rng).pick(None, dial, dial.read_mask(tuple(mask)))
        assert all(flags[pick] for flags, pick in zip(mask, action, strict=True))


@given(trees, seeds)
def test_snapshots_and_scripts_keep_a_value_whole(space, seed):
    space.seed(seed)
    frozen = freeze(space.sample())
    assert freeze(eval(literal(thaw(frozen)))) == frozen
    assert not any(differences(frozen, freeze(thaw(frozen))))
