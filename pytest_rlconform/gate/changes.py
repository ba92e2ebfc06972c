"""The one comparison behind baselines, `rlconform compare` and the reports of both."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .fingerprints import first_difference, left_out

Entry = Mapping[str, Any]
Key = tuple[str, str, str]
Kind = Literal["regressed", "missing", "convention", "trajectory", "fixed", "new", "unjudged"]
_BLOCKING: tuple[Kind, ...] = ("regressed", "missing", "convention", "trajectory")
_RANK = {"pass": 0, "warn": 1, "fail": 2}


@dataclass
class Change:
    kind: Kind
    subject: str
    rule: str  # or the convention's name
    variant: str
    before: str
    after: str
    message: str = ""
    note: str = ""


def has_blocking_change(report: Entry, *, strict: bool = False) -> bool:
    kinds = {change["kind"] for change in report.get("changes", [])}
    accepted = report.get("baseline", {}).get("updated")
    return not accepted and bool(kinds.intersection(_BLOCKING) or (strict and "fixed" in kinds))


def key_of(entry: Entry) -> Key:
    return entry["subject"], entry.get("rule") or entry["name"], entry["variant"]


def _verdict(entry: Entry) -> tuple[str, set[str]]:
    """An env's check can have several signatures. A clock in `info` comes and goes."""
    signatures = {s for s in entry.get("signature", "").split(" + ") if s and s[:5] != "info:"}
    is_clock = entry["outcome"] == "warn" and entry.get("signature") and not signatures
    return "pass" if is_clock else entry["outcome"], signatures


def compare_check(before: Entry | None, after: Entry) -> Kind | Literal["expected", ""]:
    now, signatures = _verdict(after)
    if now == "error":
        return "regressed"
    # A check that the baseline does not know may have come with a newer suite.
    if before is None or before["outcome"] == "error":
        return "new"
    was, known = _verdict(before)
    if now not in _RANK:
        return "regressed" if was == "pass" else "unjudged" if was in _RANK else ""
    if now == "pass":
        return "fixed" if _RANK.get(was) else "" if after["outcome"] == "pass" else "expected"
    if _RANK[now] > _RANK.get(was, 0) or not signatures <= known:
        return "expected" if after.get("waived") else "regressed"
    return "fixed" if now != was or signatures != known else "expected"


def _said(entry: Entry | None) -> str:
    return f"{entry['outcome']} {entry.get('signature', '')}".strip() if entry else ""


def _of_checks(old: Entry, new: Entry, is_gone: Callable[[Key], bool]) -> Iterator[Change]:
    known = {key_of(entry): entry for entry in old["results"]}
    for after in new["results"]:
        before = known.pop(key_of(after), None)
        kind = compare_check(before, after)
        if kind != "expected" and kind != "":
            note = before.get("note", "") if before else ""
            yield Change(kind, *key_of(after), _said(before), _said(after), after["message"], note)
    for key, before in known.items():
        if is_gone(key):
            yield Change("missing", *key, _said(before), "", note=before.get("note", ""))


def _of_conventions(old: Entry, new: Entry) -> Iterator[Change]:
    known = {key_of(entry): entry for entry in old.get("conventions", [])}
    for after in new.get("conventions", []):
        if (before := known.get(key_of(after))) and before["value"] != after["value"]:
            values = before["value"], after["value"]
            yield Change("convention", *key_of(after), *values, note=before.get("note", ""))


def _of_trajectories(old: Entry, new: Entry) -> Iterator[Change]:
    recorded = {entry["subject"]: entry for entry in new.get("fingerprints", [])}
    certified = {entry["subject"] for entry in new.get("certificates", [])}
    for before in old.get("fingerprints", []):
        subject, note = before["subject"], before.get("note", "")
        if subject in certified and not recorded.get(subject, {}).get("steps"):
            yield Change(
                "missing",
                subject,
                "",
                "",
                "a fingerprint",
                "",
                "its episodes cannot be replayed",
                note,
            )
        elif subject in recorded and (found := first_difference(before, recorded[subject])):
            place, was, now = found
            yield Change("trajectory", subject, "", "", was, now, f"first differs at {place}", note)
        elif subject in recorded and (gap := left_out(before, recorded[subject])):
            yield Change("unjudged", subject, "", "", "a fingerprint", "", gap, note)


def changes_between(old: Entry, new: Entry, is_gone: Callable[[Key], bool]) -> list[Change]:
    """Each is a report or a baseline. `is_gone` tells a check that is lost from one not run."""
    return [*_of_checks(old, new, is_gone), *_of_conventions(old, new), *_of_trajectories(old, new)]
