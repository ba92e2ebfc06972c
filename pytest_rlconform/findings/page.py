"""The findings page: `python -m pytest_rlconform.findings.page`."""

from collections.abc import Iterator

from ..registry import LIBRARIES
from . import Finding, findings_of

_INTRODUCTION = """\
# Findings

<!-- Generated: python -m pytest_rlconform.findings.page > docs/findings.md -->

What the red checks show in the libraries, one row for each root cause. The triage is
model-labelled. A check that a finding explains names it, and stays red; to accept known failures,
use a [baseline](baselines.md).

Each finding links to a script that needs only its library, and is installed with the suite:

```sh
rlconform explain torchrl/sampled_index_swaps_axes    # the finding, and where its script is
```

If the behaviour shows, the script prints a line that starts with `DEFECT:` and exits 1; if not, it
exits 0. "Seen on" lists the releases on which it was run and showed; others may have the fault too.
A silent finding gives wrong data and raises nothing. A loud one raises."""
_KINDS = {
    "defect": "### Defects\n",
    "intended": "### Intended or undocumented\n\nNot bugs: these warn, under `should` rules.\n",
}
_HEADINGS = ("Finding", "Rules", "Seen on", "Shows as", "What happens", "Workaround", "Basis")


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _cells(found: Finding) -> tuple[str, ...]:
    link = f"[{found.script.stem.replace('_', ' ')}](../pytest_rlconform/findings/{found.name}.py)"
    told = (found.versions, found.shows, found.happens, found.workaround, found.basis)
    return link, ", ".join(found.rules), *told


def _lines() -> Iterator[str]:
    yield _INTRODUCTION
    for backend in filter(findings_of, LIBRARIES):
        yield f"\n## {backend}"
        for kind, heading in _KINDS.items():
            if some := [found for found in findings_of(backend) if found.kind == kind]:
                yield f"\n{heading}\n{_row(*_HEADINGS)}\n{'|---' * len(_HEADINGS)}|"
                yield from (_row(*_cells(found)) for found in sorted(some, key=lambda f: f.rules))


def markdown() -> str:
    return "\n".join(_lines()) + "\n"


if __name__ == "__main__":
    print(markdown(), end="")
