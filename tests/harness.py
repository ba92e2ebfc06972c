"""Run pytest or the command as a user would, in a process of its own, and read what it reports."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
RED = ("fail", "warn", "error")


@dataclass
class Run:
    status: int
    output: str
    report: dict | None

    @property
    def results(self):
        assert self.report is not None, self.output
        return self.report["results"]

    def where(self, **fields):
        return [r for r in self.results if all(r[name] == value for name, value in fields.items())]

    def verdicts(self):
        return {
            (r["rule"], r["subject"], r["variant"]): (r["outcome"], r["signature"])
            for r in self.results
        }

    def red(self):
        return [result for result in self.results if result["outcome"] in RED]


def environment(*paths, **variables):
    path = os.pathsep.join(map(str, [*paths, ROOT]))
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    return inherited | {"PYTHONPATH": path, "COLUMNS": "200"} | variables


def run_in(folder, module, *arguments, env=None, stdin=None, python=sys.executable):
    report = Path(folder, "report.json")
    report.unlink(missing_ok=True)
    done = subprocess.run(
        [python, "-m", module, *map(str, arguments)],
        cwd=folder,
        env=env or environment(),
        input=stdin or "",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1_200,
    )
    return Run(
        done.returncode, done.stdout, json.loads(report.read_text()) if report.exists() else None
    )


def pytest_in(folder, *arguments, **options):
    return run_in(folder, "pytest", *arguments, **options)


def command(folder, *arguments, **options):
    return run_in(folder, "pytest_rlconform", *arguments, **options)


def suite(folder, *arguments, **options):
    return pytest_in(folder, "-p", "rlconform", "--rl-report=report.json", *arguments, **options)
