"""Changes in words, for a terminal. Variants that changed alike are told once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..text import printable, wrapped
from .changes import Entry

# The worst last, where it is seen.
TITLES = {
    "new": "new check",
    "unjudged": "lost verdict",
    "fixed": "fix",
    "missing": "missing check",
    "convention": "changed convention",
    "trajectory": "changed trajectory",
    "regressed": "regression",
}
_VARIANTS_SHOWN = 4


def grouped(changes: Sequence[Entry]) -> list[list[Entry]]:
    """Without new checks that have nothing to say."""
    groups = defaultdict(list)
    for change in changes:
        if change["kind"] != "new" or change["after"].startswith(("fail", "warn")):
            groups[tuple(change[f] for f in ("kind", "subject", "rule", "before", "after"))].append(
                change
            )
    return sorted(groups.values(), key=lambda group: list(TITLES).index(group[0]["kind"]))


def variants_of(group: Sequence[Entry]) -> str:
    more = f" and {len(group) - _VARIANTS_SHOWN} more" * (len(group) > _VARIANTS_SHOWN)
    return ", ".join(entry["variant"] for entry in group[:_VARIANTS_SHOWN]) + more


def tally(changes: Sequence[Entry]) -> str:
    counts = Counter(change["kind"] for change in changes)
    plurals = {"fixed": "fixes", "trajectory": "changed trajectories", "unjudged": "lost verdicts"}
    told = [
        f"{counts[kind]} {title if counts[kind] == 1 else plurals.get(kind, f'{title}s')}"
        for kind, title in reversed(TITLES.items())
        if counts[kind]
    ]
    return ", ".join(told) or "no change"


def describe_changes(changes: Sequence[Entry]) -> Iterator[str]:
    for group in grouped(changes):
        first = group[0]
        yield printable(
            " ".join(
                f"{TITLES[first['kind']].upper()} {first['rule']} on {first['subject']}".split()
            )
        )
        fields = {"was": first["before"], "now": first["after"], "seen": first["message"]}
        for label, text in (fields | {"in": variants_of(group), "note": first["note"]}).items():
            if text:
                yield wrapped(text, f"  {label:<6}")
        yield ""


def describe_baseline(report: Mapping[str, Any]) -> Iterator[str]:
    changes, baseline = report["changes"], report["baseline"]
    expected = sum(result.get("change") == "expected" for result in report["results"])
    yield from describe_changes(
        [c for c in changes if not (baseline["updated"] and c["kind"] == "new")]
    )
    verb = "Recorded in" if baseline["updated"] else "Against"
    yield printable(f"{verb} {baseline['file']}: {tally(changes)}; {expected} red as expected.")
    if not baseline["updated"] and changes:
        yield "To accept this, run again with update-baseline."
