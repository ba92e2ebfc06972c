"""What the suite's checks do not already hold the reference to."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rlconform import Probe, Rows, assert_same_rows, probe
from pytest_rlconform.core.probe import ProbeFault
from rlconform_reference import Collector, PipeWorker, RingBuffer, SharedMemoryWorker, VectorEnv


@given(st.integers(1, 6), st.lists(st.integers(1, 9), min_size=1, max_size=5))
def test_ring_keeps_the_newest_rows(length, counts):
    ring, total = RingBuffer(length), 0
    for count in counts:
        ring.extend(Rows({"n": np.arange(total, total + count)}, (count,)))
        total += count
    assert sorted(ring["n"]) == list(range(total))[-length:]


def test_chained_writes_land_or_raise():
    ring = RingBuffer(4)
    ring.extend(Rows({"n": np.zeros(3)}, (3,)))
    ring[[0, 2]]["n"] = 5
    ring["n"][1] = 7
    with pytest.raises(ValueError, match="read-only"):
        ring[[0, 2]]["n"][...] = 9
    assert ring["n"].tolist() == [5, 7, 5]


def test_rows_with_other_keys_are_refused():
    ring, rows = RingBuffer(4), probe.rows(2)
    ring.extend(rows)
    with pytest.raises(ValueError, match="differ in the keys"):
        ring.extend(rows.select("reward"))
    assert_same_rows(ring.read(slice(None)), rows)


def test_workers_exception_reaches_the_caller():
    env = VectorEnv([Probe(0), Probe(1, fails_after=0)], PipeWorker)
    try:
        env.reset()
        with pytest.raises(ProbeFault, match="sub-env 1"):
            env.step(np.zeros(2, int))
    finally:
        env.close()


def test_it_collects_from_a_real_env():
    env = VectorEnv([partial(gymnasium.make, "CartPole-v1")] * 2, SharedMemoryWorker)
    ring = RingBuffer(100, lanes=2)
    collector = Collector(
        env, lambda rows, _: Rows({"action": np.ones(2, int)}, (2,)), 30, buffer=ring
    )
    try:
        collector.collect()
    finally:
        collector.close()
    running = ~ring["terminated"][:, :-1]
    assert ring["observation"].shape == (2, 30, 4)
    assert (ring["observation"][:, 1:] == ring["next_observation"][:, :-1])[running].all()
    assert len(collector.episodes) == ring["terminated"].sum() > 0
