"""The README's table of rule families against libraries, drawn from the recorded outcomes."""

import re
from collections import Counter

from pytest_rlconform.findings import findings_of
from pytest_rlconform.registry import LIBRARIES
from rlconform_checks import FAMILIES

from ...harness import ROOT
from . import read_expected


def _release(backend):
    pins = (ROOT / "tests" / "constraints.txt").read_text()
    return re.search(f"(?m)^{LIBRARIES[backend].replace('_', '-')}==(.*)", pins)[1]


def _cell(recorded, family):
    counts = Counter(
        outcome
        for (rule, _, _), (outcome, _) in recorded.items()
        if family in (rule.partition("-")[0], "All")
    )
    judged = counts["pass"] + counts["fail"] + counts["warn"]
    if counts["fail"]:
        return f"**{counts['fail']:,}** / {judged:,}"
    return f"0 / {judged:,}" if judged else ""


def with_matrix(readme):
    recorded = [read_expected(backend) for backend in LIBRARIES]
    defects = [sum(f.kind == "defect" for f in findings_of(backend)) for backend in LIBRARIES]
    rows = [
        ["Rules", *(f"{backend} {_release(backend)}" for backend in LIBRARIES)],
        ["---"] * (1 + len(LIBRARIES)),
        *([family, *(_cell(some, family) for some in recorded)] for family in [*FAMILIES, "All"]),
        ["[Defects](docs/findings.md) behind them", *map(str, defects)],
    ]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    return re.sub(r"(?m)(^<!-- Generated.*\n\n)(?:\|.*\n)*", lambda old: old[1] + table, readme)
