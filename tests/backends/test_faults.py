import pytest

from ..harness import environment, suite
from .expected import read_expected
from .faults import FAULTS

pytestmark = pytest.mark.libraries


@pytest.mark.parametrize("name", FAULTS)
def test_fault_shows_through_the_adapter(tmp_path, name):
    fault = FAULTS[name]
    run = suite(
        tmp_path,
        *("-p", "tests.backends.faults", "-k", fault.checks),
        *("--rl-backend", fault.backend, "--rl-rule", fault.rule),
        env=environment(RLCONFORM_FAULT=name),
    )
    assert set(run.verdicts().values()) == {("fail", fault.signature)}
    without_fault = read_expected(fault.backend)
    assert {without_fault[key] for key in run.verdicts()} == {("pass", "")}
