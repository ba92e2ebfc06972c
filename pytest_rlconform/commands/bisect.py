"""`rlconform bisect`: the release where a verdict changes, or one step of `git bisect run`."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from packaging.version import Version

from ..errors import UsageError
from ..gate.changes import Key, key_of
from ..sides.index import releases
from ..sides.overlay import Unusable, pinned_versions
from ..sides.question import Question
from ..sides.side import Side
from . import CLEAN, FINDINGS, settings_from

CANNOT_TELL = 125
_WORST_FIRST = ("fail", "warn", "pass")
Outcomes = Mapping[Key, str]


def _outcomes(report: Mapping[str, Any]) -> Outcomes:
    return {key_of(result): result["outcome"] for result in report["results"]}


def _verdict(outcomes: Outcomes, checks: Sequence[Key] | None = None) -> str:
    seen = {outcomes.get(key) for key in checks or outcomes}
    if "error" in seen or seen.isdisjoint(_WORST_FIRST):
        raise Unusable("the suite failed" if "error" in seen else "no check gave a verdict")
    return next(outcome for outcome in _WORST_FIRST if outcome in seen)


def _of_a_checkout(arguments: Namespace, question: Question, *, strict: bool) -> int:
    side = Side(arguments.checkout)
    try:
        with question.put_to(side) as run:
            verdict = _verdict(_outcomes(run.report()))
    except Unusable as error:
        print(f"skipped: {error}", file=sys.stderr)
        return CANNOT_TELL
    print(verdict)
    is_red = verdict == "fail" or (strict and verdict == "warn")
    return FINDINGS if is_red != arguments.find_fix else CLEAN


def _end(text: str, project: str | None) -> tuple[str, Version, str]:
    """The project, its release, and the other pins, which every release then gets."""
    first, *others = Side(
        f"{project}=={text}" if project and re.match(r"\d", text) else text
    ).pins or [""]
    ((name, version),) = pinned_versions([first]).items() if first else [("", None)]
    if version is None or first.endswith(".whl"):
        raise UsageError(
            f"each end of the range is one release, as in torchrl==0.8.1, not {text!r}"
        )
    return name, version, " ".join(others)


def search(
    candidates: list[Version], is_like_old: Callable[[Version], bool]
) -> tuple[Version, list[Version], Version]:
    """The last release like the first, those after it that cannot be checked, and the next one."""
    low, high = 0, len(candidates) - 1
    skipped: set[int] = set()
    while untried := [i for i in range(low + 1, high) if i not in skipped]:
        middle = untried[(len(untried) - 1) // 2]
        try:
            low, high = (middle, high) if is_like_old(candidates[middle]) else (low, middle)
        except Unusable:
            skipped.add(middle)
    return candidates[low], candidates[low + 1 : high], candidates[high]


def _of_releases(arguments: Namespace, question: Question, rules: str, project: str | None) -> int:
    name, first, others = _end(arguments.old, project)
    same_name, last, same_others = _end(arguments.new, name)
    if (name, others) != (same_name, same_others) or first >= last:
        raise UsageError("--old and --new must be an earlier and a later release of one project")

    def side(version: Version) -> Side:
        return Side(f"{name}=={version} {others}")

    old, new = map(_outcomes, question.answers_of(side(first), side(last)))
    checks = None
    if _verdict(old) == _verdict(new):  # then follow the variants that were fixed, or else broke
        flips = [
            [k for k in old if (old[k], new.get(k)) == flip]
            for flip in (("fail", "pass"), ("pass", "fail"))
        ]
        if not (checks := flips[0] or flips[1]):
            print(
                f"{rules}: {_verdict(old)} on both {first} and {last}, so there is nothing to find."
            )
            return FINDINGS
        print(f"Following the {len(checks)} checks that differ, such as {' '.join(checks[0][1:])}.")
    verdicts = {first: _verdict(old, checks), last: _verdict(new, checks)}
    for version, verdict in verdicts.items():
        print(f"{name} {version}: {verdict}", flush=True)

    def is_like_old(version: Version) -> bool:
        try:
            with question.put_to(side(version)) as run:
                verdicts[version] = _verdict(_outcomes(run.report()), checks)
        except Unusable as error:
            print(
                f"{name} {version}: skipped ({str(error).strip().splitlines()[-1].strip()[:150]})",
                flush=True,
            )
            raise
        print(f"{name} {version}: {verdicts[version]}", flush=True)
        return verdicts[version] == verdicts[first]

    between = [v for v in releases(name) if first < v < last and not v.is_prerelease]
    before, skipped, after = search([first, *between, last], is_like_old)
    print(f"{rules} first changes from {verdicts[before]} to {verdicts[after]} in {name} {after}.")
    if skipped:
        print(f"It may have been in {' or '.join(map(str, skipped))}, which could not be checked.")
    return CLEAN


def run(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    question = Question.of(settings, observe=False)
    if not settings.rules:
        raise UsageError("name the rule to follow, as in --rule STEP-3")
    if arguments.checkout and not (arguments.old or arguments.new):
        return _of_a_checkout(arguments, question, strict=settings.strict)
    if arguments.checkout or arguments.find_fix or not (arguments.old and arguments.new):
        raise UsageError(
            "give --old and --new for a range of releases, or --checkout for git bisect"
        )
    project = settings.backends[0] if settings.backends and not question.env else None
    return _of_releases(arguments, question, ", ".join(settings.rules), project)
