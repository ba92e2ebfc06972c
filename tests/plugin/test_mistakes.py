"""Slips that would otherwise give a green run of something else, or lose a file."""

import pytest

from ..harness import command, pytest_in, suite


def test_typed_env_is_certified_beside_a_backends_rule(tmp_path):
    run = suite(tmp_path, "--rl-env=CartPole-v1", "--rl-steps=300", "--rl-rule=LIFE-6")
    assert {result["subject"] for result in run.results} == {"CartPole-v1", "reference"}


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--rl-arg=size=3", "--rl-arg is for an env of your own"),
        ("--rl-backend=mine.py:BACKEND", "must lose its .py"),
    ],
)
def test_option_that_cannot_be_meant_is_refused(tmp_path, option, words):
    run = suite(tmp_path, option)
    assert (run.status, words in run.output) == (4, True), run.output


@pytest.mark.parametrize(
    ("table", "status"), [("rlconfrom", 4), ("pytest-rlconform", 4), ("conform", 0)]
)
def test_misspelt_table_is_refused(tmp_path, table, status):
    (tmp_path / "pyproject.toml").write_text(f"[tool.{table}]\nbackend = 'gymnasium'\n")
    assert suite(tmp_path, "--rl-rule=LIFE-6").status == status


def test_hosts_own_test_does_not_hide_that_nothing_was_checked(tmp_path):
    (tmp_path / "test_own.py").write_text("def test_own(): pass")
    options = ("-p", "rlconform", "--rl-backend=gymnasium", "--rl-rule=RING", "test_own.py")
    run = pytest_in(tmp_path, *options)
    assert (run.status, "nothing was checked" in run.output) == (4, True)
    assert pytest_in(tmp_path, *options, "-k", "test_own").status == 0


def test_report_does_not_overwrite_a_baseline(tmp_path):
    suite(tmp_path, "--rl-rule=LIFE-6", "--rl-baseline=base.json", "--rl-update-baseline")
    recorded = (tmp_path / "base.json").read_text()
    run = suite(tmp_path, "--rl-rule=LIFE-6", "--rl-report=base.json")
    assert (run.status, (tmp_path / "base.json").read_text()) == (4, recorded)


def test_checkout_without_the_library_is_refused(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    run = command(tmp_path, "compare", "--backend=gymnasium", "--rule=END-3", "--new=./elsewhere")
    assert (run.status, "there is no package gymnasium in" in run.output) == (4, True)


def test_misspelt_option_of_the_command_names_the_nearest(tmp_path):
    run = command(tmp_path, "certify", "CartPole-v1", "--stpes", "3")
    assert (run.status, "Nearest: --steps" in run.output) == (4, True)


def test_hang_is_located_in_a_folder_of_any_name(tmp_path):
    (folder := tmp_path / "mön 迷路").mkdir()
    (folder / "stuck.py").write_text("import time\ndef make():\n    time.sleep(99)\n")
    run = command(folder, "certify", "stuck.py:make", "--hang-seconds=0.5")
    assert "time.sleep(99)" in run.output
