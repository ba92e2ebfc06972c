"""For a pull request or a job summary: what changed first, and short enough for a comment."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..core.outcomes import Outcome
from ..gate.wording import TITLES, grouped, tally, variants_of
from ..text import printable
from .merge import INCOMPLETE, Column, Report, changes_of, columns_of, is_complete

_MOST_ROWS = 40  # of each table, which keeps the whole within a comment's 65,536 characters
_LONGEST_CELL = 240


def _code(text: str) -> str:
    """In a code span nothing is a link, a mention or HTML."""
    text = " ".join(printable(text).split())
    text = text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 3] + "..."
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # Renderers disagree on a backslash before a bar, and any bar could end the cell.
    text = text.replace("\\|", "\\ |").replace("|", "\\|")
    return f"{fence} {text} {fence}" if text else ""


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    rows = list(rows)
    for cells in (head, ["---"] * len(head), *rows[:_MOST_ROWS]):
        yield f"| {' | '.join(cells)} |"
    if rows[_MOST_ROWS:]:
        yield f"\nAnd {len(rows) - _MOST_ROWS} more, which the HTML and JSON reports hold."
    yield ""


def _matrix(columns: Sequence[Column]) -> Iterator[str]:
    def cell(column: Column, family: str) -> str:
        counts = Counter(r["outcome"] for r in column.results if r["rule"].startswith(f"{family}-"))
        told = {o.value: f"{counts[o.value]} {o.value}" for o in Outcome if counts[o.value]}
        return ", ".join(
            f"**{text}**" if name in ("fail", "error") else text for name, text in told.items()
        )

    families = list(dict.fromkeys(r["rule"].partition("-")[0] for c in columns for r in c.results))
    rows = (
        [_code(column.title), *(cell(column, family) for family in families)] for column in columns
    )
    return _table(["", *families], rows)


def _findings(columns: Sequence[Column]) -> Iterator[list[str]]:
    groups = defaultdict(list)
    for column in columns:
        for result in column.results:
            if result["outcome"] in ("error", "fail", "warn"):
                is_known = bool(result.get("waived") or result.get("change") == "expected")
                groups[
                    is_known, result["outcome"], column.title, result["rule"], result["signature"]
                ].append(result)
    for (is_known, outcome, title, rule, signature), group in sorted(
        groups.items(), key=lambda item: item[0][:2]
    ):
        reason = group[0].get("waived") or group[0].get("note", "")
        standing = (
            f"{outcome}, {'waived' if group[0].get('waived') else 'expected'}"
            if is_known
            else f"**{outcome}**"
        )
        told = (group[0]["message"], reason, group[0].get("finding", ""))
        seen = " ".join(map(_code, filter(None, told)))
        yield [
            f"{rule} {standing}",
            _code(title),
            _code(signature),
            _code(variants_of(group)),
            seen,
        ]


def _lines(report: Report) -> Iterator[str]:
    columns, changes = columns_of(report), changes_of(report)
    yield "## RL conformance\n"
    if not is_complete(report):
        yield f"**{INCOMPLETE}**\n"
    if not columns:
        yield "**Nothing was checked.**"
        return
    if changes is not None:
        yield f"**{tally(changes).capitalize()}.**\n"
        rows = [
            [
                TITLES[g[0]["kind"]],
                *map(
                    _code,
                    (
                        f"{g[0]['subject']} {g[0]['rule']}",
                        g[0]["before"],
                        g[0]["after"],
                        variants_of(g),
                        g[0]["message"],
                    ),
                ),
            ]
            for g in grouped(changes)[::-1]
        ]
        yield from _table(["Change", "Of", "Was", "Now", "In", "Seen"], rows) if rows else ()
    yield from _matrix(columns)
    for column in columns:
        if column.missing_roles:
            yield f"{_code(column.title)} has no role {_code(', '.join(column.missing_roles))}.\n"
        if certificate := column.certificate:
            covered = certificate["coverage"]
            capped = " The time cap was hit." * bool(covered["capped"])
            stale = "".join(
                f" The waiver of {w['rule']} is stale." for w in certificate["stale_waivers"]
            )
            counts = (
                f"{covered[name]:,} {name}" for name in ("steps", "terminations", "truncations")
            )
            yield f"{_code(column.title)}: {', '.join(counts)}.{capped}{stale}\n"
    if findings := list(_findings(columns)):
        unfolded = " open" * (changes is None)
        yield f"<details{unfolded}><summary>Findings: {len(findings)}</summary>\n"
        yield from _table(["Rule", "On", "Signature", "In", "Seen"], findings)
        yield "</details>"


def render(report: Report) -> str:
    return "\n".join(_lines(report)) + "\n"
