import shlex
from xml.etree import ElementTree

import pytest

from ..harness import environment, pytest_in, suite

STALE = "--rl-backend=tests.mutants.step:FeedsTheResetObservation.backend"
WARNS = "--rl-backend=tests.mutants.write:IndexesToACopy.backend"
NODE = "rlconform/life::test_step_after_the_end"


def variants(run):
    return [result["variant"] for result in run.results]


def test_rule_and_family(tmp_path):
    run = suite(tmp_path, "--rl-rule", "nest-3", "--rl-rule", "WRITE")
    assert {result["rule"] for result in run.results} == {
        "NEST-3",
        *(f"WRITE-{n}" for n in range(1, 8)),
    }


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-k", "LIFE-6 and pipe"], ["pipe"]),
        (["--rl-rule=LIFE-6", "-m", "not rl_processes"], ["local"]),
        (["--rl-rule=LIFE-6", f"--deselect={NODE}[reference/pipe]"], ["local", "shared"]),
        ([f"{NODE}[reference/shared]"], ["shared"]),
        (["--rl-rule=LIFE-6", "--nf"], ["local", "pipe", "shared"]),
        ([NODE], ["local", "pipe", "shared"]),
    ],
)
def test_pytests_own_selection(tmp_path, arguments, expected):
    assert variants(suite(tmp_path, *arguments)) == expected


def test_last_failed(tmp_path):
    arguments = (STALE, "--rl-backend=reference", "--rl-rule=STEP-3,NEST-3")
    failed = suite(tmp_path, *arguments).red()
    again = suite(tmp_path, *arguments, "--lf")
    assert failed and variants(again) == [result["variant"] for result in failed]


def test_rerun_line_runs_that_check_alone(tmp_path):
    first = suite(tmp_path, STALE).red()[0]
    assert first["rerun"] in suite(tmp_path, STALE).output
    again = pytest_in(tmp_path, *shlex.split(first["rerun"])[1:], "--rl-report=report.json")
    assert [(r["variant"], r["signature"]) for r in again.results] == [
        (first["variant"], first["signature"])
    ]


def test_junit(tmp_path):
    run = suite(tmp_path, STALE, "--junitxml=junit.xml")
    cases = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase")
    failures = [case.find("failure").text for case in cases if case.find("failure") is not None]
    assert (len(cases), len(failures)) == (len(run.results), len(run.red()))
    assert "expected env 0, episode 0, step 2" in failures[0]


def test_xdist_gives_the_same_report(tmp_path):
    arguments = (STALE, WARNS, "--rl-backend=reference", "--rl-rule=STEP-3,WRITE-5")
    spread = suite(tmp_path, *arguments, "-n", "2")
    assert spread.verdicts() == suite(tmp_path, *arguments).verdicts()
    assert spread.status == 1
    assert "FAIL STEP-3 on FeedsTheResetObservation" in spread.output


def test_pdb_stops_in_the_check(tmp_path):
    run = suite(tmp_path, STALE, "--pdb", "-x", stdin="p expected.step\nq\n")
    assert "(Pdb) 2" in run.output


def test_warning_fails_only_when_strict(tmp_path):
    lenient, strict = suite(tmp_path, WARNS), suite(tmp_path, WARNS, "--rl-strict")
    assert (lenient.status, strict.status) == (0, 1)
    assert lenient.where(outcome="warn") and lenient.verdicts() == strict.verdicts()
    assert "what lands is buffer.write_key(key, index, values)" in lenient.red()[0]["message"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rl-backend=torchlr"], "unknown backend 'torchlr'. Nearest: torchrl"),
        (["--rl-backend="], "unknown backend ''"),
        (["--rl-rule=STEP3"], "unknown rule 'STEP3'. Nearest: STEP-3"),
        (["--rl-rule=WIRTE"], "Nearest: WRITE"),
        (["--rl-backend=no_such_module:BACKEND"], "No module named 'no_such_module'"),
        (["--rl-backend=os:path"], "os:path is a module, not a pytest_rlconform.Backend"),
        (["--rl-backend=reference,rlconform_reference.backend:BACKEND"], "both named reference"),
        (["--rl-rule=COLL-9"], "the selection matches no check"),
        (["-k", "no_such_check"], "the selection matches no check"),
        (["-k", "no_such_check", "-n", "2"], "the selection matches no check"),
        (["-k", "no_such_check", "--collect-only"], "the selection matches no check"),
        (["rlconform/step::test_no_such_check"], "no check matches rlconform/step::test_no_such"),
        (["rlconform/step::test_no_such_check", "-n", "2"], "no check matches"),
        (["--rl-backend=tests.mutants.legal:NO_MASKS", "--rl-rule=STEP"], "unsupported or blocked"),
        (["--rl-report=report.txt"], "must be a .json, .html"),
        (["--rl-report=/dev/null/report.json"], "cannot be written"),
        (["--rl-hang-seconds=0"], "must be a positive number"),
    ],
)
def test_bad_usage_is_never_green(tmp_path, arguments, message):
    run = suite(tmp_path, *arguments)
    assert (run.status, message in run.output) == (pytest.ExitCode.USAGE_ERROR, True), run.output


def test_library_that_cannot_be_imported(tmp_path):
    (tmp_path / "tianshou.py").write_text("raise ImportError('a broken install')")
    run = suite(tmp_path, "--rl-backend=tianshou", env=environment(tmp_path))
    assert (run.status, "a broken install" in run.output) == (pytest.ExitCode.USAGE_ERROR, True)


def test_options_without_the_suite_are_not_green(tmp_path):
    (tmp_path / "test_host.py").write_text("def test_host(): pass")
    run = pytest_in(tmp_path, "--rl-backend=reference")
    assert (run.status, "add -p rlconform" in run.output) == (pytest.ExitCode.USAGE_ERROR, True)
