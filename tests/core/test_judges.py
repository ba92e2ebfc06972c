import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rlconform import (
    Probe,
    Rows,
    Violation,
    assert_same_rows,
    judge_rows,
    judge_streams,
    probe,
)
from pytest_rlconform.core.forms import DICT
from pytest_rlconform.core.probe import LONG

PROBE = Probe(1, form=DICT)
ROWS = probe.rows(20, PROBE)


def violation(judge, *arguments):
    with pytest.raises(Violation) as caught:
        judge(*arguments)
    return caught.value


@given(st.permutations([0] * 8 + [1] * 8))
def test_any_interleaving_of_true_streams_passes(order):
    streams = [iter(probe.rows(8, Probe(env)).each()) for env in range(2)]
    transitions = judge_rows(Rows.of([next(streams[env]) for env in order]), Probe())
    judge_streams(transitions)
    assert [transition.start.env for transition in transitions] == order


@given(
    st.sampled_from([key for key in ROWS.columns if key != "trajectory"]),
    st.integers(0, 19),
    st.integers(0, 5),
)
def test_any_one_changed_value_is_found_in_its_row(key, row, position):
    rows = ROWS.copy()
    cell = rows[key].reshape(20, -1)[row]
    position %= cell.size
    cell[position] = (
        not cell[position]
        if cell.dtype == bool
        else cell[position] ^ 1
        if cell.dtype == np.uint8
        else cell[position] + 1
    )
    assert violation(judge_rows, rows, PROBE).message.startswith(f"row {row}")
    assert f"row [{row}]: {key}" in violation(assert_same_rows, rows, ROWS).message


@given(st.integers(0, 8), st.sampled_from(["lost", "doubled", "reordered"]))
def test_a_broken_stream_is_named(row, fault):
    order = list(range(10))
    order[row : row + 2] = {
        "lost": [row + 1],
        "doubled": [row, row, row + 1],
        "reordered": [row + 1, row],
    }[fault]
    long = Probe(script=LONG)
    transitions = judge_rows(probe.rows(10, long).at(order), long)
    assert violation(judge_streams, transitions).signature == f"{fault}:row"


@pytest.mark.parametrize(
    ("source", "signature", "words"),
    [
        (
            lambda rows: rows["observation"][0],
            "stale",
            "got env 1, episode 0, step 0: the reset observation",
        ),
        (
            lambda rows: rows["observation"][2],
            "stale",
            "step 2: the observation of an earlier step",
        ),
        (lambda rows: rows["observation"][4], "ahead", "step 4: the observation of a later step"),
        (
            lambda rows: rows["observation"][5],
            "restarted",
            "the reset observation of a later episode",
        ),
        (lambda rows: probe.rows(1)["observation"][0], "swapped", "another sub-env's observation"),
        (lambda rows: 0, "blank", "got zeros"),
    ],
)
def test_wrong_observation_is_decoded(source, signature, words):
    rows = probe.rows(8, Probe(1))
    rows["next_observation"][2] = source(rows)
    found = violation(judge_rows, rows, Probe())
    assert found.signature == f"{signature}:observation"
    assert "expected env 1, episode 0, step 3" in found.message and words in found.message


@pytest.mark.parametrize(
    ("changed", "signature"),
    [
        (ROWS.select("observation"), "missing-key"),
        (ROWS | {"more": np.zeros(20)}, "extra-key"),
        (ROWS | {"reward": ROWS["reward"][:, None]}, "wrong-shape"),
        (ROWS.reshape(4, 5), "wrong-shape"),
        (ROWS | {"reward": ROWS["reward"].astype(np.float32)}, "wrong-dtype"),
    ],
)
def test_comparator_is_strict(changed, signature):
    assert violation(assert_same_rows, changed, ROWS).signature == signature
