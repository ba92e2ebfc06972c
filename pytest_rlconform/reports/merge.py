"""Several reports as one, and a report as the columns of a matrix."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..gate.changes import key_of
from ..results import FORMAT, natural

Report = Mapping[str, Any]
INCOMPLETE = "Some checks are not here: the run stopped early, or shards are missing."
_LISTS = ("results", "backends", "certificates", "conventions", "fingerprints", "changes")


def runs_of(report: Report) -> list[Report]:
    own = {key: value for key, value in report.items() if key != "other_runs"}
    return [*(run for other in report.get("other_runs", []) for run in runs_of(other)), own]


def _verdicts(run: Report) -> dict[Any, Any]:
    return {key_of(result): (result["outcome"], result["signature"]) for result in run["results"]}


def _fit_together(first: Report, second: Report) -> bool:
    """Shards of one run do. Runs that disagree on a version or a verdict stay apart."""
    pairs = [(first["versions"], second["versions"]), (_verdicts(first), _verdicts(second))]
    agree = all(one[key] == other[key] for one, other in pairs for key in one.keys() & other.keys())
    splits = [(run.get("label"), run.get("shards", {}) | {"held": []}) for run in (first, second)]
    return agree and splits[0] == splits[1]


def _joined(first: Report, second: Report) -> Report:
    joined = {**first, **second, "versions": {**first["versions"], **second["versions"]}}
    joined["complete"] = first.get("complete", True) and second.get("complete", True)
    if "shards" in joined:
        held = sorted({*first["shards"]["held"], *second["shards"]["held"]})
        joined["shards"] = joined["shards"] | {"held": held}
    for name in joined.keys() & _LISTS:
        entries = [*first.get(name, []), *second.get(name, [])]
        keys = [
            tuple(e.get(f, "") for f in ("subject", "rule", "name", "variant")) for e in entries
        ]
        distinct = dict(zip(keys, entries, strict=True))
        joined[name] = [
            distinct[key] for key in sorted(distinct, key=lambda k: (k[0], natural(k[1]), k[2:]))
        ]
    return joined


def _joined_where_fitting(given: Iterable[Report]) -> list[Report]:
    runs: list[Report] = []
    for run in given:
        place = next((i for i, known in enumerate(runs) if _fit_together(known, run)), None)
        if place is None:
            runs.append(run)
        else:
            runs[place] = _joined(runs[place], run)
    return runs


def _unsplit(run: Report) -> Report:
    is_whole = "shards" in run and len(run["shards"]["held"]) == run["shards"]["of"]
    return {key: value for key, value in run.items() if key != "shards" or not is_whole}


def merge(reports: Sequence[Report]) -> dict[str, Any]:
    """First each run's shards, and then the runs that those make."""
    runs = _joined_where_fitting(run for report in reports for run in runs_of(report))
    runs = _joined_where_fitting(map(_unsplit, runs))
    return {"format": FORMAT, **runs[-1]} | ({"other_runs": runs[:-1]} if runs[1:] else {})


@dataclass
class Column:
    """One backend or env, in one run."""

    title: str
    run: Report
    results: list[Mapping[str, Any]]

    @property
    def missing_roles(self) -> list[str]:
        subject, entries = self.results[0]["subject"], self.run.get("backends", [])
        return [role for e in entries if e["subject"] == subject for role in e["missing_roles"]]

    @property
    def certificate(self) -> Mapping[str, Any] | None:
        subject = self.results[0]["subject"]
        return next((c for c in self.run.get("certificates", []) if c["subject"] == subject), None)


def _columns(report: Report) -> Iterator[Column]:
    for run in runs_of(report):
        by_subject = defaultdict(list)
        for result in run["results"]:
            by_subject[result["subject"]].append(result)
        for subject, results in by_subject.items():
            release = run["versions"].get(subject) or run.get("label", "")
            yield Column(f"{subject} {release}".strip(), run, results)


def columns_of(report: Report) -> list[Column]:
    columns = sorted(_columns(report), key=lambda column: column.results[0]["subject"])
    titles, seen = Counter(column.title for column in columns), Counter[str]()
    for column in columns:
        if titles[column.title] > 1:
            seen[column.title] += 1
            column.title += f" (run {seen[column.title]})"
    return columns


def changes_of(report: Report) -> list[Mapping[str, Any]] | None:
    """None if nothing was compared."""
    compared = [run for run in runs_of(report) if "changes" in run]
    return [change for run in compared for change in run["changes"]] if compared else None


def is_complete(report: Report) -> bool:
    """False if a run stopped early, or some of its shards are not here."""
    return all(
        run.get("complete", True) and run.get("shards", {}).get("of", 1) == 1
        for run in runs_of(report)
    )
