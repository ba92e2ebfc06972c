import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rlconform import Probe, Rows, flatten, nest, probe
from pytest_rlconform.backends.gym_probe import GymProbe
from pytest_rlconform.core.actions import ACTION_SPACES, CHOICES, action_for, action_sum
from pytest_rlconform.core.forms import SPACES
from pytest_rlconform.core.stamp import Stamp
from rlconform_checks.support.trees import layouts, member

stamps = st.builds(
    Stamp,
    st.integers(0, 255),
    st.integers(0, 100_000),
    st.integers(0, 4_000),
    st.integers(1, 1_048_573),
)
forms = pytest.mark.parametrize("form", SPACES, ids=lambda form: form.name)


@forms
@given(stamp=stamps)
def test_every_form_decodes_to_its_stamp_and_lies_in_its_space(form, stamp):
    assert form.decode(form.encode(stamp)) == stamp
    assert Probe(form=form).observe(stamp) in GymProbe(Probe(form=form)).observation_space


@forms
@pytest.mark.parametrize("garbage", [np.nan, -1.0, None, "text", np.ones(99)])
def test_garbage_decodes_to_nothing(form, garbage):
    assert form.decode({form.anchor: garbage}) is None


@pytest.mark.parametrize("name", ACTION_SPACES)
def test_actions_are_legal_and_distinct_and_survive_a_cast(name):
    space = ACTION_SPACES[name]
    actions = [action_for(space, choice) for choice in range(CHOICES)]
    legal = GymProbe(Probe(action=space)).action_space
    assert all(action in legal for action in actions)
    assert len({action.tobytes() for action in actions}) == CHOICES
    assert all(action_sum(action) == action_sum(action.astype(np.float64)) for action in actions)


@pytest.mark.parametrize("env", range(6))
def test_both_kinds_of_end_come_within_twenty_steps(env):
    rows = probe.rows(20, Probe(env))
    assert (rows["terminated"] & ~rows["truncated"]).any()
    assert (rows["truncated"] & ~rows["terminated"]).any()


@given(layouts)
def test_nesting_undoes_flattening(layout):
    assert flatten(nest(layout)) == layout


@given(layouts, st.lists(st.integers(0, 3), min_size=1))
def test_rows_index_as_their_members_do(layout, index):
    members = [member(layout, position) for position in range(4)]
    got = Rows.of(members).at(index).each()
    np.testing.assert_equal(got, [members[position] for position in index])
