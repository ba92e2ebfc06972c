"""The reported bugs show on the releases that have them, and not on those that fixed them."""

import pytest

from ..harness import environment, suite
from .releases import overlay

pytestmark = [pytest.mark.libraries, pytest.mark.releases]


def run_on(folder, release, *arguments):
    backend, _, version = release.partition("-")
    run = suite(folder, "--rl-backend", backend, *arguments, env=environment(overlay(release)))
    assert run.report["versions"][backend] == version
    assert run.where(outcome="error") == []
    return run


@pytest.mark.parametrize(
    ("bad", "good", "selection", "variant", "signature"),
    [
        (
            "torchrl-0.7.2",
            "torchrl-0.8.1",
            ["--rl-rule=STEP-3", "-k", "parallel-buffers"],
            "parallel-buffers/rollout-to-first-end",
            "stale:observation",
        ),
        (
            "torchrl-0.14.1",
            "torchrl-0.15.0",
            ["--rl-rule=COLL-6", "-k", "multisync-parallel"],
            "multisync-parallel/rank1-started",
            "worker-died:RuntimeError",
        ),
        (
            "tianshou-1.0.0",
            "tianshou-1.1.0",
            ["--rl-rule=ASYNC-2", "-k", "in-flight-1"],
            "async-collector-subproc/in-flight-1",
            "raises:AssertionError@_assert_id",
        ),
    ],
    ids=["STEP-3", "COLL-6", "ASYNC-2"],
)
def test_verdict_flips_with_the_fix(tmp_path, bad, good, selection, variant, signature):
    red = run_on(tmp_path, bad, *selection)
    (result,) = red.where(variant=variant)
    assert (red.status, result["outcome"], result["signature"]) == (1, "fail", signature)
    green = run_on(tmp_path, good, *selection)
    assert (green.status, green.red()) == (0, [])
    assert green.where(variant=variant)[0]["outcome"] == "pass"
    assert green.verdicts().keys() == red.verdicts().keys()
