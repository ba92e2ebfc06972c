"""Today's releases: every outcome is the recorded one, and every red one has its finding."""

import json

import pytest

from pytest_rlconform.findings import explaining, finding_named, findings_of, page
from pytest_rlconform.registry import LIBRARIES

from ..harness import RED, ROOT, environment, run_in, suite
from .expected import read_expected
from .expected.matrix import with_matrix

BACKENDS = list(LIBRARIES)


@pytest.mark.libraries
@pytest.mark.parametrize("backend", BACKENDS)
def test_outcomes_are_the_recorded_ones(tmp_path, backend):
    run = suite(tmp_path, "--rl-backend", backend, env=environment(CUDA_VISIBLE_DEVICES=""))
    assert run.verdicts() == read_expected(backend)
    assert run.status == 1


@pytest.mark.parametrize(
    ("backend", "rule", "variant", "outcome"),
    [
        ("torchrl", "STEP-2", "parallel-buffers/state", "pass"),
        ("torchrl", "STEP-4", "parallel-buffers/edited", "warn"),
        ("torchrl", "STEP-7", "multisync-plain/fork", "fail"),
        ("torchrl", "COLL-7", "multisync-parallel/step-rank1-chunk3", "fail"),
        ("torchrl", "NEST-6", "bare/root-rollout", "pass"),
        ("torchrl", "NEST-6", "parallel-buffers/group-rollout", "fail"),
        ("torchrl", "NEST-7", "bare/root-shapes-rollout", "pass"),
        ("torchrl", "NEST-7", "serial-buffers/root-shapes-rollout", "fail"),
        ("torchrl", "WRITE-3", "tensor-rank1/read", "pass"),
        ("torchrl", "WRITE-3", "tensor-rank2/read", "fail"),
        ("torchrl", "WRITE-4", "tensor-rank1/assign-column", "fail"),
        ("torchrl", "WRITE-5", "tensor-rank1/index-key", "warn"),
        ("tianshou", "ASYNC-2", "async-collector-subproc/in-flight-1", "pass"),
        ("tianshou", "ASYNC-2", "async-collector-subproc/in-flight-3", "fail"),
        ("tianshou", "ASYNC-3", "async-collector-subproc/reset-envs-rows", "fail"),
        ("tianshou", "COLL-10", "async-collector-dummy/stateless", "fail"),
    ],
)
def test_recording_again_cannot_lose_a_reported_bug(backend, rule, variant, outcome):
    assert read_expected(backend)[rule, backend, variant][0] == outcome


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_red_check_has_one_finding(backend):
    wrong = {}
    for (rule, _, variant), (outcome, signature) in read_expected(backend).items():
        findings = explaining(backend, rule, variant, signature)
        if outcome == "error" or (outcome in RED and len(findings) != 1):
            wrong[rule, variant] = outcome, [found.name for found in findings]
        elif outcome == "fail" and findings[0].kind != "defect":
            wrong[rule, variant] = "intended behaviour fails"
    assert wrong == {}


def test_findings_page_is_current():
    assert (ROOT / "docs" / "findings.md").read_text() == page.markdown()


def test_readme_matrix_is_current():
    readme = (ROOT / "README.md").read_text()
    assert "| RING |" in readme and readme == with_matrix(readme)


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_finding_of_today_explains_a_red_check(backend):
    checks = [
        (rule, variant, signature)
        for (rule, _, variant), (_, signature) in read_expected(backend).items()
        if signature
    ]
    idle = [f.name for f in findings_of(backend) if not any(f.explains(*c) for c in checks)]
    assert [name for name in idle if finding_named(name).rules != ["ENV-23"]] == []


@pytest.mark.libraries
@pytest.mark.parametrize("backend", BACKENDS)
def test_scripts_show_the_findings_with_their_library_alone(tmp_path, backend):
    assert [f.name for f in findings_of(backend) if "rlconform" in f.script.read_text()] == []
    run = run_in(tmp_path, "tests.backends.scripts", backend)
    ended = json.loads(run.output.splitlines()[-1])
    assert len(ended) == len(findings_of(backend)) > 0
    assert {n: end for n, end in ended.items() if end[0] != 1 or "DEFECT:" not in end[1]} == {}
