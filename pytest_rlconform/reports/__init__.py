"""Every form of a report is drawn from the JSON one. Nothing here imports pytest."""

import json
import re
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from ..files import write_whole

FORMS = {".json": "", ".html": "page", ".md": "markdown", ".svg": "badge"}


def render(report: Mapping[str, Any], suffix: str) -> str:
    if suffix == ".json":
        return json.dumps(report, indent=1) + "\n"
    text: str = import_module(f".{FORMS[suffix]}", __name__).render(report)
    return text


def write_reports(report: Mapping[str, Any], paths: Iterable[Path]) -> list[str]:
    """Returns what could not be done."""
    problems = []
    for path in paths:
        try:
            write_whole(path, render(report, path.suffix.lower()))
        except OSError as error:
            problems.append(f"the report {path} could not be written: {error.strerror}")
    return problems


def save_scripts(report: Mapping[str, Any], folder: Path) -> list[str]:
    """One for each cause among the backends' failures. Returns what could not be done."""
    scripted = [result for result in report["results"] if result.get("script")]
    causes = {(r["subject"], r["rule"], r["signature"]): r for r in reversed(scripted)}
    try:
        for result in causes.values():
            name = re.sub(
                r"[^\w-]+", "-", "-".join(result[f] for f in ("subject", "rule", "variant"))
            )
            write_whole(folder / f"{name}.py", result["script"])
    except OSError as error:
        return [f"the scripts could not be written to {folder}: {error.strerror}"]
    return []
