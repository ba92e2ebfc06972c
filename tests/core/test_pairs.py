from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from pytest_rlconform.core.pairs import crossed


def pairs(chosen):
    return {pair for options in chosen for pair in combinations(options.items(), 2)}


@given(st.lists(st.integers(1, 4), min_size=2, max_size=4), st.integers(2, 5))
def test_default_run_holds_every_legal_pair(sizes, modulus):
    options = {f"option{n}": range(size) for n, size in enumerate(sizes)}
    every = list(crossed(options, lambda chosen: sum(chosen.values()) % modulus != 1))
    default = [chosen for chosen, traits in every if not traits]
    assert all(sum(chosen.values()) % modulus != 1 for chosen, _ in every)
    assert pairs(default) == pairs(chosen for chosen, _ in every)


def test_default_run_is_far_smaller():
    every = list(crossed(dict.fromkeys("abcdef", (False, True))))
    assert len(every) == 64 and sum(not traits for _, traits in every) <= 8
