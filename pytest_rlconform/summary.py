"""The end of a run: each distinct finding once, then a table of family against backend."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

import pytest

from rlconform_checks import FAMILIES

from .core.outcomes import Outcome
from .envs.wording import describe
from .findings import finding_named
from .gate.wording import describe_baseline, variants_of
from .recorder import Recorder
from .registry import installed
from .results import Result
from .settings import Settings
from .text import wrapped

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

_COLOURS = {"error": "red", "fail": "red", "warn": "yellow", "blocked": "cyan"}


def findings(results: Sequence[Result]) -> list[list[Result]]:
    """Variants that went wrong alike, grouped, with the worst outcomes last."""
    groups = defaultdict(list)
    for result in results:
        if result.outcome in _COLOURS and result.change != "expected":
            cause = result.signature or result.message
            groups[result.outcome, result.subject, result.rule, cause, result.finding].append(
                result
            )
    return sorted(groups.values(), key=lambda group: -list(_COLOURS).index(group[0].outcome))


def _describe(group: Sequence[Result]) -> Iterator[str]:
    first, variants = group[0], variants_of([result.as_entry() for result in group])
    for label, text in [("rule", first.sentence), ("seen", first.message), ("in", variants)]:
        yield wrapped(text, f"  {label:<6}")
    if first.finding:
        known = finding_named(first.finding)
        yield wrapped(f"{known.name}: {known.happens}", "  known ")
        yield wrapped(known.workaround, "  avoid ")
    if first.outcome != Outcome.BLOCKED:
        yield f"  rerun {first.rerun}"


def table(results: Sequence[Result], subjects: Sequence[str]) -> list[str]:
    def cell(subject: str, family: str | None) -> str:
        counts = Counter(
            r.outcome for r in results if r.subject == subject and family in (None, r.family)
        )
        return ", ".join(f"{counts[o.value]} {o.value}" for o in Outcome if counts[o.value]) or "-"

    present = dict.fromkeys(result.family for result in results)
    families = [family for family in {**FAMILIES, **present} if family in present]
    rows = [["", *subjects]]
    rows += [
        [family or "all", *(cell(s, family) for s in subjects)] for family in [*families, None]
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _reference_only() -> str:
    libraries = installed()  # never empty: gymnasium is a dependency
    advice = f"Installed backends: {', '.join(libraries)}. Try --rl-backend {libraries[0]}."
    return f"Only the bundled reference was checked, not your library. {advice}"


class Summary:
    def __init__(self, recorder: Recorder, settings: Settings, *, with_suite: bool) -> None:
        self.recorder, self.settings, self.with_suite = recorder, settings, with_suite

    # Outermost, so that this comes after pytest's own list of failed tests.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self, terminalreporter: "TerminalReporter"
    ) -> Generator[None, None, None]:
        yield
        if results := self.recorder.results:
            terminalreporter.section("RL conformance")
        if of_backends := [r for r in results if r.subject not in self.recorder.certificates]:
            self._write(terminalreporter, of_backends)
        for subject, entry in self.recorder.certificates.items():
            own = [result for result in results if result.subject == subject]
            terminalreporter.line("\n".join(describe(entry, own)) + "\n")
        if "baseline" in self.recorder.report:
            terminalreporter.section("RL conformance: changes")
            terminalreporter.line("\n".join(describe_baseline(self.recorder.report)))
        for problem in self.recorder.problems:
            terminalreporter.line(f"ERROR: {problem}", red=True)

    def _write(self, terminal: "TerminalReporter", results: Sequence[Result]) -> None:
        for group in findings(results):
            first = group[0]
            standing = "INHERITED" if first.waived else first.outcome.upper()
            title = f"{standing} {first.rule} on {first.subject}  {first.signature}"
            terminal.line(
                title.rstrip(),
                bold=True,
                **{_COLOURS["warn" if first.waived else first.outcome]: True},
            )
            terminal.line("\n".join(_describe(group)) + "\n")
        backends = self.recorder.checked_backends
        terminal.line("\n".join(table(results, [entry["subject"] for entry in backends])) + "\n")
        for entry in backends:
            versions = ", ".join(f"{name} {version}" for name, version in entry["versions"].items())
            missing = entry["missing_roles"] and f"; no role {', '.join(entry['missing_roles'])}"
            terminal.line(
                f"{entry['subject']}: {versions or 'no versions declared'}{missing or ''}"
            )
        if self.with_suite and not self.settings.backends:
            terminal.line(_reference_only(), yellow=True)
