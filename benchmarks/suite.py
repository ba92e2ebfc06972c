"""Timings of the suite, and of what it costs a run that does not use it."""

import resource
import statistics
import subprocess
import sys
from functools import partial

from pytest_rlconform.registry import LIBRARIES
from tests.harness import ROOT, environment, pytest_in, suite

from .measuring import headings, medians, row, timed, yardstick

MULTI_PROCESS = (
    *("--rl-backend=torchrl", "--rl-rule=COLL-5,STEP-2", "-k"),
    "(multisync and chunk-5) or (parallel-buffers and state)",
)
OWN_CLASSES = {
    "gymnasium": "gymnasium.Wrapper",
    "stable_baselines3.common.buffers": "stable_baselines3.common.buffers.ReplayBuffer",
}


def importing(module):
    return partial(subprocess.run, [sys.executable, "-c", f"import pytest, {module}"], check=True)


def whole_runs(folder):
    headings("Backend", "Checks", "Seconds", "Of which in checks that hang", "Yardstick, ms")
    for backend in ["reference", *LIBRARIES]:
        before = yardstick()
        seconds, run = timed(suite, folder, "--rl-backend", backend)
        hung = sum(r["seconds"] for r in run.red() if "the check hung" in r["message"])
        pace = f"{before}, {yardstick()}"
        row(backend, f"{len(run.results):,}", round(seconds), round(hung), pace)


def one_rule(folder):
    headings("Backend", "DATA-4, s", "Importing pytest and the library, s")
    for backend in ("gymnasium", "sb3", "torchrl"):
        ours = partial(suite, folder, "--rl-backend", backend, "--rl-rule=DATA-4")
        row(backend, *medians(3, ours, importing(LIBRARIES[backend])))


def own_class(folder):
    headings("A subclass of", "Checks", "Seconds", "Importing pytest and the library, s")
    for module, base in OWN_CLASSES.items():
        lines = [f"import {module}, pytest_rlconform", f"class Mine({base}): pass"]
        (folder / "test_mine.py").write_text(
            "\n".join([*lines, "pytest_rlconform.add_checks(Mine)"])
        )
        ours = partial(pytest_in, folder, "--rl-report=report.json")
        row(f"`{base}`", len(ours().results), *medians(3, ours, importing(module)))


def warm_against_spawn(folder):
    headings("Check", "Warm forkserver, s", "Spawn, s", "Ratio")
    warm = suite(folder, *MULTI_PROCESS)
    spawned = suite(folder, *MULTI_PROCESS, "--rl-start-method=spawn")
    assert warm.verdicts() == spawned.verdicts()
    for fast, slow in zip(warm.results, spawned.results, strict=True):
        ratio = round(slow["seconds"] / fast["seconds"])
        row(f"{fast['rule']} `{fast['variant']}`", fast["seconds"], slow["seconds"], ratio)


def hang(folder):
    """A real one of SB3's, and the checks that follow it, against those checks alone."""
    headings("Start method", "Reported after, s", "Run with it, s", "Run without, s")
    for method in ("forkserver", "spawn"):
        options = ("--rl-backend=sb3", "--rl-rule=ASYNC-5,END-3", f"--rl-start-method={method}")
        others = "END-3 and not subproc"
        seconds, run = timed(suite, folder, *options, "-k", f"receive-first or ({others})")
        (hung,) = run.where(signature="hang")
        row(method, hung["seconds"], seconds, timed(suite, folder, *options, "-k", others)[0])


def two_workers(folder):
    headings("In-process checks of", "`-n 1`, s", "`-n 2`, s", "Two against one")
    for backend, repeats in (("reference", 3), ("gymnasium", 3), ("torchrl", 1)):
        run = partial(suite, folder, "--rl-backend", backend, "-m", "not rl_processes")
        one, two = medians(repeats, partial(run, "-n", "1"), partial(run, "-n", "2"))
        row(backend, one, two, one / two)


def plain_pytest(folder):
    """From a wheel, against no install: pytest lists a plugin's files even under `-p no:`."""
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    python = folder / "venv" / "bin" / "python"
    install = [python, "-m", "pip", "install", "--quiet"]
    subprocess.run([*install, "pytest"], check=True)
    subprocess.run([*install, "--no-deps", "--target", folder / "ours", ROOT], check=True)
    for empty in ("tests", "nothing"):
        (folder / empty).mkdir()
    (folder / "tests" / "test_one.py").write_text("def test_one(): pass")

    def cpu_seconds(site):
        env = environment(PYTHONDONTWRITEBYTECODE="", PYTHONPATH=str(folder / site))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = pytest_in(folder / "tests", env=env, python=python)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert (run.status, "plugins: rlconform" in run.output) == (0, site == "ours"), run.output
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    rounds = [[cpu_seconds(site) for site in ("ours", "nothing", "nothing")] for _ in range(61)]
    seconds = [statistics.median(times[side] for times in rounds) for side in (0, 1)]
    ratios = (statistics.median(times[side] / times[1] for times in rounds) for side in (0, 2))
    headings("Installed, s", "Not installed, s", "Ratio", "Not installed, against itself")
    row(*seconds, *(f"{ratio:.3f}" for ratio in ratios))
