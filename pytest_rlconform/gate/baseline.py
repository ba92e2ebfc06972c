"""The baseline file: read it, hold a run against it, and update it."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..documents import read_document
from ..errors import UsageError
from ..files import require_writable, write_whole
from ..results import Result, natural
from ..settings import Settings
from .changes import Entry, Key, changes_between, compare_check, key_of

FORMAT = 1
_SECTIONS = ("results", "conventions")
_KEPT = {
    "results": ("subject", "rule", "variant", "outcome", "signature"),
    "conventions": ("subject", "name", "variant", "value"),
}


def _read(path: Path) -> dict[str, Any]:
    document = read_document(path, "baseline", FORMAT)
    keys = Counter(key_of(entry) for section in _SECTIONS for entry in document.get(section, []))
    keys.update((entry["subject"], "fingerprint", "") for entry in document.get("fingerprints", []))
    for key, count in keys.items():
        if count > 1:
            raise UsageError(f"{path}: {' '.join(key).strip()} is there {count} times; keep one")
    return document


def _as_text(document: dict[str, Any]) -> str:
    """JSON with a line for each entry, so that a diff shows just what changed."""

    def lines(value: Any, indent: str) -> str:
        if isinstance(value, dict) and ("results" in value or "steps" in value):
            items = [
                f"{json.dumps(key)}: {lines(item, indent + ' ')}" for key, item in value.items()
            ]
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            items = [lines(item, indent + " ") for item in value]
        else:
            return json.dumps(value, ensure_ascii=False)
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return f"{opening}\n{indent} " + f",\n{indent} ".join(items) + f"\n{indent}{closing}"

    return lines(document, "") + "\n"


def _never(key: Key) -> bool:
    return False


class Baseline:
    def __init__(self, path: Path, *, update: bool, thorough: bool = False) -> None:
        self.path, self.update, self.thorough = path, update, thorough
        if not update and not path.exists():
            raise UsageError(f"the baseline {path} does not exist; record it with update-baseline")
        if update:
            require_writable(path, "baseline")
        self.document = _read(path) if path.exists() else {"results": []}
        self.checks = {key_of(entry): entry for entry in self.document["results"]}
        self.is_of_this_suite = self.document.get("suite") == version("pytest-rlconform")

    @staticmethod
    def of(settings: Settings) -> "Baseline | None":
        path = settings.baseline
        return (
            Baseline(path, update=settings.updates_baseline, thorough=settings.thorough)
            if path
            else None
        )

    def _is_newly_judged(self, key: Key, outcome: str) -> bool:
        """Another release of the suite may have declared a limit that this one has withdrawn."""
        was_excused = self.checks.get(key, {}).get("outcome") == "unsupported"
        return was_excused and outcome in ("fail", "warn") and not self.is_of_this_suite

    def mark(self, result: Result) -> None:
        """Say on the result how it stands to the baseline."""
        key = result.subject, result.rule, result.variant
        known = None if self._is_newly_judged(key, result.outcome) else self.checks.get(key)
        kind = compare_check(known, result.as_entry())
        accepted = "expected" if result.outcome in ("fail", "warn") else ""
        result.change = accepted if self.update and result.outcome != "error" else kind
        result.note = known.get("note", "") if known else ""

    def conclude(
        self, report: dict[str, Any], is_gone: Callable[[Key], bool], *, whole: bool
    ) -> list[str]:
        """Add the changes to the report, and update the file if asked. Returns the problems.

        `whole` is false if any check was left out, and then no entry is dropped.
        """
        if self.document.get("thorough") and not self.thorough:
            is_gone = _never  # a default run cannot tell a lost check from a thorough run's
        fresh = {
            key_of(r) for r in report["results"] if self._is_newly_judged(key_of(r), r["outcome"])
        }
        held = [entry for key, entry in self.checks.items() if key not in fresh]
        changes = changes_between(self.document | {"results": held}, report, is_gone)
        for change in changes:
            if change.kind == "missing" and change.rule and not self.is_of_this_suite:
                change.kind, change.message = (
                    "unjudged",
                    "this release of the suite has no such check",
                )
        report["changes"] = [asdict(change) for change in changes]
        report["baseline"] = {"file": str(self.path), "updated": False}
        if self.update:
            return self._write(report, is_gone if whole else _never)
        known = ", ".join(sorted({key[0] for key in self.checks})) or "nothing"
        subjects = {entry["subject"] for entry in report["results"]} - {
            key[0] for key in self.checks
        }
        return [
            f"the baseline {self.path} has nothing on {name}, only on {known}; update it"
            for name in sorted(subjects)
        ]

    def _write(self, report: dict[str, Any], is_gone: Callable[[Key], bool]) -> list[str]:
        if not any(entry["outcome"] in ("pass", "fail", "warn") for entry in report["results"]):
            return []  # a run that checked nothing is refused anyway
        try:
            # Again, since another run may have updated other entries in the meantime.
            current = _read(self.path) if self.path.exists() else {}
            current |= {"thorough": True} if self.thorough else {}
            write_whole(self.path, _as_text(_updated(current, report, is_gone)))
        except OSError as error:
            return [f"the baseline {self.path} could not be written: {error.strerror}"]
        except UsageError as error:
            return [str(error)]
        report["baseline"]["updated"] = True
        return []


def _with_note(entry: Entry, known: Entry | None) -> dict[str, Any]:
    return {**entry, **({"note": known["note"]} if known and known.get("note") else {})}


def _updated(current: Entry, report: Entry, is_gone: Callable[[Key], bool]) -> dict[str, Any]:
    versions = dict(sorted({**current.get("versions", {}), **report["versions"]}.items()))
    document = {"format": FORMAT, "suite": version("pytest-rlconform"), "versions": versions}
    if current.get("thorough"):
        document["thorough"] = True
    for section, fields in _KEPT.items():
        entries = {key_of(entry): entry for entry in current.get(section, [])}
        ran = {key_of(entry): entry for entry in report.get(section, [])}
        for key in [
            key for key in entries if key not in ran and section == "results" and is_gone(key)
        ]:
            del entries[key]
        for key, entry in ran.items():
            if entry.get("outcome") != "error":
                entries[key] = _with_note(
                    {f: entry[f] for f in fields if entry[f] or f == "variant"}, entries.get(key)
                )
        ordered = (*fields, "note")
        document[section] = [
            {field: entries[key][field] for field in ordered if field in entries[key]}
            for key in sorted(entries, key=lambda key: (key[0], natural(key[1]), key[2]))
        ]
    prints = {entry["subject"]: entry for entry in current.get("fingerprints", [])}
    for entry in report.get("fingerprints", []):
        known = prints.get(entry["subject"])
        prints[entry["subject"]] = _with_note(entry, known)
    return document | {"fingerprints": [prints[subject] for subject in sorted(prints)]}
