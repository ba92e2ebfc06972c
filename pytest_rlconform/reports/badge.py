"""A badge, as an SVG file that needs no service. It holds counts alone, and no user's text."""

from collections import Counter

from ..gate.changes import has_blocking_change
from .merge import Report, columns_of, is_complete

_GREEN, _YELLOW, _RED, _GREY = "#2e7d32", "#9a6700", "#c62828", "#6e7781"


def _standing(report: Report) -> tuple[str, str]:
    # Of each subject, the last run: an earlier release's failures are not today's.
    latest = {column.results[0]["subject"]: column for column in columns_of(report)}
    results = [result for column in latest.values() for result in column.results]
    counts = Counter(
        "known" if r.get("waived") or r.get("change") == "expected" else r["outcome"]
        for r in results
    )
    told = ", ".join(
        f"{counts[name]} {name}"
        for name in ("pass", "known", "warn", "fail", "error")
        if counts[name]
    )
    if not told or not is_complete(report):
        return "incomplete" if told else "nothing checked", _GREY
    if has_blocking_change(report):
        return f"{told}, changed", _RED
    return told, _RED if counts["fail"] or counts["error"] else _YELLOW if counts["warn"] or counts[
        "known"
    ] else _GREEN


def render(report: Report) -> str:
    label, (text, colour) = "rlconform", _standing(report)
    left, right = (round(6.2 * len(words)) + 12 for words in (label, text))
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
<title>{label}: {text}</title>
<rect width="{left + right}" height="20" rx="3" fill="{colour}"/>
<path d="M3 0h{left - 3}v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3z" fill="#444"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="6" y="14" textLength="{left - 12}">{label}</text>
<text x="{left + 6}" y="14" textLength="{right - 12}">{text}</text>
</g>
</svg>
"""
