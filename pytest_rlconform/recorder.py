"""Gather the results, write the JSON report, and keep a run that checked nothing from passing."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pytest

from .core.backend import Backend
from .core.outcomes import Outcome
from .results import Result, report_of, write_reports
from .settings import Settings

_NO_MATCH = "the selection matches no check"


class Recorder:
    def __init__(
        self, settings: Settings, backends: Mapping[str, Backend], *, with_suite: bool
    ) -> None:
        self.settings, self.backends, self.with_suite = settings, backends, with_suite
        self.problems: list[str] = []
        self.certificates: dict[str, Any] = {}
        self._results: dict[str, Result] = {}
        self._seconds: dict[str, float] = defaultdict(float)
        self._used_fixtures = self._ran_a_test = False

    @property
    def results(self) -> list[Result]:
        return sorted(self._results.values(), key=lambda result: result.order)

    @property
    def versions(self) -> dict[str, str]:
        each = [backend.versions for backend in self.backends.values()]
        each += [entry["versions"] for entry in self.certificates.values()]
        return {name: version for versions in each for name, version in versions.items()}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seconds[report.nodeid] += report.duration
        self._used_fixtures |= "rlconform" in report.keywords
        found, known = getattr(report, "rl_result", None), self._results.get(report.nodeid)
        if found and (known is None or known.outcome == Outcome.PASS):
            known = self._results[report.nodeid] = Result(**found)
        if entry := getattr(report, "rl_certificate", None):
            self.certificates[entry["subject"]] = entry
        if (problem := getattr(report, "rl_problem", None)) and problem not in self.problems:
            self.problems.append(problem)
        if known and known.subject not in self.certificates:  # an env's are timed by stage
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
                self._refuse_an_empty_run()
                if self.settings.strict and any(
                    c["stale_waivers"] for c in self.certificates.values()
                ):
                    session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if self.problems:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def _refuse_an_empty_run(self) -> None:
        asked = self.settings.typed.keys() & {"backend", "rule", "report", "env"}
        if not self.with_suite:
            if "env" in asked:
                self.problems.append("to certify an env, add -p rlconform")
            elif asked and not self._used_fixtures:
                self.problems.append(
                    "no test used an rl_ fixture; to run the suite, add -p rlconform"
                )
        elif not self._ran_a_test and not self.problems:
            reason = "each check chosen was unsupported or blocked" if self._results else _NO_MATCH
            self.problems.append(f"nothing was checked: {reason}")

    def _write_reports(self, *, complete: bool) -> None:
        report = report_of(
            self.results,
            self.versions,
            list(self.certificates.values()),
            complete=complete and not self.problems,
        )
        self.problems += write_reports(report, self.settings.reports)
