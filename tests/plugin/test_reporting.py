from collections import Counter

import pytest

from pytest_rlconform.catalogue import bundled_rules, markdown

from ..harness import ROOT, suite

STALE = "--rl-backend=tests.mutants.step:FeedsTheResetObservation.backend"


def test_failure_explains_itself_and_is_summed_up_once(tmp_path):
    run = suite(tmp_path, STALE, "--rl-backend=reference", "--rl-rule=STEP-3")
    failures, _, summary = run.output.partition("RL conformance")
    assert "An env that reads its last observation from the step input" in failures
    assert "variant    FeedsTheResetObservation shared/by-hand" in failures
    assert "expected env 0, episode 0, step 2; got env 0, episode 0, step 1" in failures
    assert (
        len(run.red()) == 3
        and summary.count("FAIL STEP-3") == len({r["signature"] for r in run.red()}) == 2
    )
    rows = [line.split("   ") for line in summary.splitlines() if line.startswith("STEP ")]
    assert [[cell.strip() for cell in row if cell] for row in rows] == [
        ["STEP", "3 fail", "12 pass"]
    ]
    assert "reference: numpy " in summary
    assert "Only the bundled reference" not in summary


def test_report(tmp_path):
    run = suite(tmp_path, "--rl-rule=LIFE-6", "--rl-report=deep/er/copy.json")
    assert (run.report["format"], run.report["complete"], list(run.report["versions"])) == (
        1,
        True,
        ["numpy"],
    )
    first = run.results[0]
    assert first.pop("seconds") > 0 and first.pop("rerun").startswith("pytest -p rlconform")
    assert first == {
        "rule": "LIFE-6",
        "subject": "reference",
        "variant": "local",
        "outcome": "pass",
        "signature": "",
        "message": "",
    }
    assert (tmp_path / "deep/er/copy.json").read_text() == (tmp_path / "report.json").read_text()
    assert "Only the bundled reference was checked" in run.output


def test_report_of_a_run_that_stopped_early_says_so(tmp_path):
    assert suite(tmp_path, STALE, "-x").report["complete"] is False


@pytest.mark.parametrize(
    ("backend", "verdict"),
    [
        ("DECLARED_LIMIT", ("unsupported", "")),
        ("OTHER_LIMIT", ("fail", "raises:NotImplementedError@step")),
        ("STALE_LIMIT", ("fail", "stale-limit")),
        ("OUR_FAULT", ("error", "suite:TypeError")),
    ],
)
def test_who_is_blamed(tmp_path, backend, verdict):
    run = suite(tmp_path, f"--rl-backend=tests.plugin.broken:{backend}", "--rl-rule=STEP-6")
    assert set(run.verdicts().values()) == {verdict}
    assert run.status != 0


def test_rule_that_fits_no_variant_is_listed_once(tmp_path):
    run = suite(tmp_path, "--rl-backend=tests.mutants.legal:NO_MASKS", "--rl-rule=STEP-3,WRITE-3")
    assert [(r["variant"], r["outcome"]) for r in run.where(rule="STEP-3")] == [
        ("none", "unsupported")
    ]
    assert run.status == 0


def test_catalogue_is_current_and_has_no_gaps():
    assert (ROOT / "docs" / "rules.md").read_text() == markdown()
    sizes = Counter(rule.family for rule in bundled_rules())
    ids = [f"{family}-{n + 1}" for family, size in sizes.items() for n in range(size)]
    assert [rule.id for rule in bundled_rules()] == ids


def test_failing_warm_up_is_left_to_the_checks(tmp_path):
    run = suite(tmp_path, "--rl-backend=tests.plugin.broken:COLD", "--rl-rule=STEP-6")
    assert (run.status, {result["outcome"] for result in run.results}) == (0, {"pass"})
