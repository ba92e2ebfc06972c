"""Gather the results, write the JSON report, and keep a run that checked nothing from passing."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

from .core.backend import Backend
from .core.outcomes import Outcome
from .settings import Settings

FORMAT = 1
_NO_MATCH = "the selection matches no check"


@dataclass
class Result:
    rule: str
    subject: str
    variant: str
    outcome: str
    signature: str
    message: str
    sentence: str
    rerun: str
    seconds: float = 0.0

    @property
    def family(self) -> str:
        return self.rule.partition("-")[0]

    @property
    def order(self) -> tuple[str, str, int, str]:
        return self.subject, self.family, int(self.rule.partition("-")[2]), self.variant


def _write_whole(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class Recorder:
    def __init__(
        self, settings: Settings, backends: Mapping[str, Backend], *, with_suite: bool
    ) -> None:
        self.settings, self.backends, self.with_suite = settings, backends, with_suite
        self.problems: list[str] = []
        self._results: dict[str, Result] = {}
        self._seconds: dict[str, float] = defaultdict(float)
        self._used_fixtures = self._ran_a_test = False

    @property
    def results(self) -> list[Result]:
        return sorted(self._results.values(), key=lambda result: result.order)

    @property
    def versions(self) -> dict[str, str]:
        return {
            name: v for backend in self.backends.values() for name, v in backend.versions.items()
        }

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seconds[report.nodeid] += report.duration
        self._used_fixtures |= "rlconform" in report.keywords
        found, known = getattr(report, "rl_result", None), self._results.get(report.nodeid)
        if found and (known is None or known.outcome == Outcome.PASS):
            known = self._results[report.nodeid] = Result(**found)
        if known:
            known.seconds = round(self._seconds[report.nodeid], 3)
        if report.when == "call" and (not report.skipped or hasattr(report, "wasxfail")):
            self._ran_a_test = True

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        option, status = session.config.option, session.exitstatus
        if (
            option.collectonly
            or option.setuponly
            or option.showfixtures
            or option.show_fixtures_per_test
        ):
            if status == pytest.ExitCode.NO_TESTS_COLLECTED:
                self.problems.append(_NO_MATCH)
        elif status != pytest.ExitCode.USAGE_ERROR:
            self._write_reports(
                complete=status != pytest.ExitCode.INTERRUPTED and not session.shouldfail
            )
            if status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
                self._refuse_an_empty_run(session.config)
        if self.problems:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _refuse_an_empty_run(self, config: pytest.Config) -> None:
        asked = config.option.rl_backend or config.option.rl_rule or config.option.rl_report
        if not self.with_suite:
            if asked and not self._used_fixtures:
                self.problems.append(
                    "no test used an rl_ fixture; to run the suite, add -p rlconform"
                )
        elif not self._ran_a_test:
            reason = "each check chosen was unsupported or blocked" if self._results else _NO_MATCH
            self.problems.append(f"nothing was checked: {reason}")

    def _write_reports(self, *, complete: bool) -> None:
        fields = (
            "rule",
            "subject",
            "variant",
            "outcome",
            "signature",
            "message",
            "seconds",
            "rerun",
        )
        document = {
            "format": FORMAT,
            "complete": complete,
            "versions": self.versions,
            "results": [
                {name: getattr(result, name) for name in fields} for result in self.results
            ],
        }
        for path in self.settings.reports:
            try:
                _write_whole(path, json.dumps(document, indent=1) + "\n")
            except OSError as error:
                self.problems.append(f"the report {path} could not be written: {error.strerror}")
