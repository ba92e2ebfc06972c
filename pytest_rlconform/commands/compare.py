"""`rlconform compare`."""

from argparse import Namespace
from dataclasses import asdict

from ..errors import UsageError
from ..gate.changes import changes_between, compare_check, has_blocking_change, key_of
from ..gate.wording import describe_changes, tally
from ..reports import write_reports
from ..sides.question import Question
from ..sides.side import Side
from ..text import printable
from . import CLEAN, FINDINGS, settings_from


def run(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    question = Question.of(settings, observe=True)
    sides = Side(arguments.old), Side(arguments.new)
    question.require_in_both(*sides)
    old, new = question.answers_of(*sides)
    if not any(
        r["outcome"] in ("pass", "fail", "warn") for side in (old, new) for r in side["results"]
    ):
        raise UsageError("nothing was checked: each check chosen was unsupported or blocked")
    known = {key_of(result): result for result in old["results"]}
    for result in new["results"]:
        if change := compare_check(known.get(key_of(result)), result):
            result["change"] = change
    changes = [asdict(change) for change in changes_between(old, new, lambda _: True)]
    report = new | {"changes": changes, "other_runs": [old]}
    for line in describe_changes(changes):
        print(line)
    for name, side in (("old", old), ("new", new)):
        versions = ", ".join(
            f"{package} {version}" for package, version in side["versions"].items()
        )
        print(printable(f"{name}  {side['label']}: {versions or 'no versions declared'}"))
    if question.env and not (old.get("fingerprints") and new.get("fingerprints")):
        print("Trajectories were not compared, since a side's episodes cannot be replayed.")
    red = sum(result.get("change") == "expected" for result in new["results"])
    print(f"{len(new['results'])} checks: {tally(changes)}; {red} red on both sides.")
    if problems := write_reports(report, settings.reports):
        raise UsageError("\n".join(problems))
    return FINDINGS if has_blocking_change(report, strict=settings.strict) else CLEAN
