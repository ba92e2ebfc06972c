"""The command and the plugin, which are one engine."""

import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios

import pytest

from ..harness import command, environment, pytest_in, suite

TROUBLED = "tests.envs.troubled"
OWN = f"from {TROUBLED} import *\nprint('loading')\ndef make(length=30): return Raises(length)\n"


def certify(folder, *arguments):
    return command(folder, "certify", "--report=report.json", "--steps=600", *arguments)


def test_command_and_plugin_agree(tmp_path):
    (tmp_path / "my env.py").write_text(OWN)
    by_command = certify(tmp_path, "my env.py:make", "--arg", "length=20")
    options = ("--rl-env=my env.py:make", "--rl-arg=length=20", "--rl-steps=600")
    for run in (by_command, suite(tmp_path, *options), suite(tmp_path, *options, "-n", "2")):
        assert (run.status, run.verdicts()) == (1, by_command.verdicts()), run.output
        assert [result["rule"] for result in run.red()] == ["ENV-8"]
        assert "Certificate for my env.py:make" in run.output and "\x1b[2J" not in run.output
        assert run.report["certificates"][0]["coverage"]["truncations"] > 0
    (script,) = (tmp_path / ".rlconform").glob("*.py")
    replayed = subprocess.run([sys.executable, script], env=environment(), capture_output=True)
    assert b"KeyError" in replayed.stderr
    (tmp_path / "my env.py").write_text(OWN.replace("Raises(", "Ladder("))
    assert certify(tmp_path, "my env.py:make").status == 0
    assert not script.exists()


def test_small_env_needs_neither_torch_nor_pytest(tmp_path):
    for name in ("torch", "pytest"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    run = certify(
        tmp_path, "CartPole-v1", "gymnasium:FrozenLake-v1", "--arg=disable_env_checker=true"
    )
    assert run.status == 0, run.output
    assert len(run.where(rule="ENV-11", outcome="pass")) == 2


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("broken.py:make", 'broken.py", line 1'),
        ("dies.py:make", "was killed by SIGABRT"),
        (f"{TROUBLED}:Unbuildable", 'raise KeyError("no such level")'),
        (f"{TROUBLED}:Laddre", "Nearest: Ladder"),
        ("missing.py:make", "there is no file"),
        ("CartPol-v1", "Nearest: CartPole-v1"),
        ("builtins:dict", "made a builtins.dict"),
    ],
)
def test_target_that_does_not_load_is_bad_usage(tmp_path, target, message):
    (tmp_path / "broken.py").write_text("import no_such_simulator")
    (tmp_path / "dies.py").write_text("import os; os.abort()")
    run = certify(tmp_path, target)
    assert (run.status, message in run.output, "pytest_rlconform" in run.output) == (4, True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "rlconform", "--rl-env=missing.py:make"], "there is no file"),
        (["-p", "rlconform", "--rl-rule=ENV"], "name it with --rl-env"),
        (["-p", "rlconform", "--rl-env=CartPole-v1", "--rl-rule=ENV-7"], "nothing was checked"),
        (["--rl-env=CartPole-v1"], "add -p rlconform"),
    ],
)
def test_plugin_refuses_a_run_that_certifies_nothing(tmp_path, arguments, message):
    run = pytest_in(tmp_path, *arguments)
    assert (run.status, message in run.output) == (4, True), run.output


def test_settings_in_pyproject_serve_both(tmp_path):
    (tmp_path / "pyproject.toml").write_text(
        f'[tool.rlconform]\nenv = "{TROUBLED}:Raises"\nsteps = 500\nrule = ["ENV-3", "ENV-8"]\n'
        f'[tool.rlconform.for."{TROUBLED}:Raises"]\narg = {{length = 9}}\n'
        'waive = {"ENV-8/raises:KeyError@at_the_top" = "no top yet", "ENV-3" = "mended"}\n'
    )
    for run in (command(tmp_path, "certify", "--report=report.json"), suite(tmp_path)):
        assert (run.status, run.where(rule="ENV-8")[0]["waived"]) == (0, "no top yet"), run.output
        assert run.report["certificates"][0]["stale_waivers"][0]["reason"] == "mended"
    assert command(tmp_path, "certify", "--strict").status == 1
    assert suite(tmp_path, "--rl-strict").status == 1


def test_id_registered_in_a_conftest_is_found(tmp_path):
    (tmp_path / "conftest.py").write_text(
        f"import gymnasium; gymnasium.register('Mine-v0', '{TROUBLED}:Ladder')"
    )
    run = suite(tmp_path, "--rl-env=Mine-v0", "--rl-steps=300")
    assert (run.status, run.where(rule="ENV-11")[0]["outcome"]) == (0, "pass"), run.output
    assert {result["subject"] for result in run.results} == {"Mine-v0"}


@pytest.mark.parametrize("listed", ['"CartPole-v0"', '["CartPole-v0"]'])
def test_table_of_a_listed_env_is_not_taken_for_a_misspelling(tmp_path, listed):
    (tmp_path / "pyproject.toml").write_text(
        f'[tool.rlconform]\nenv = {listed}\n[tool.rlconform.for."CartPole-v0"]\ngentle = true\n'
    )
    run = certify(tmp_path, "CartPole-v1", "--rule=ENV-8")
    assert run.status == 0, run.output


def test_file_has_one_name_and_one_table_however_it_is_reached(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "mine.py").write_text(OWN)
    settings = '[tool.rlconform.for."./mine.py:make"]\narg = {length = 5}\n'
    (tmp_path / "pyproject.toml").write_text(settings)
    run = certify(tmp_path / "sub", "../mine.py:make", "--rule=ENV-8")
    assert (run.status, run.results[0]["subject"]) == (0, "mine.py:make"), run.output
    (tmp_path / "pyproject.toml").write_text(settings.replace("make", "makes"))
    run = certify(tmp_path, "mine.py:make")
    assert (run.status, 'has settings for "mine.py:makes"' in run.output) == (4, True)


def test_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    words = [sys.executable, "-m", "pytest_rlconform", "certify", f"{TROUBLED}:Slow"]
    options = ["--rule=ENV-3", "--steps=20"]
    subprocess.run([*words, *options], env=environment(), stderr=theirs, check=True)
    assert b"exploring" in os.read(ours, 10**6)
