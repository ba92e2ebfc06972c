"""What is known to be wrong in the libraries' releases.

A finding is a script that needs only its library. Its docstring says what happens, and it ends in
a comment of TOML, which names the red checks that it explains.
"""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal

from ..files import parse_toml
from ..results import natural

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Finding:
    script: Path
    kind: Literal["defect", "intended"]  # the second is for `should` rules only
    shows: str
    versions: str  # on which the script was seen to show it
    basis: str
    workaround: str
    checks: Mapping[str, Sequence[str]]  # patterns of "RULE variant", by a pattern of signature

    @property
    def name(self) -> str:
        return f"{self.script.parent.name}/{self.script.stem}"

    @property
    def happens(self) -> str:
        return _one_line(ast.get_docstring(ast.parse(self.script.read_bytes())) or "")

    @property
    def rules(self) -> list[str]:
        patterns = (pattern for some in self.checks.values() for pattern in some)
        return sorted({pattern.partition(" ")[0] for pattern in patterns}, key=natural)

    def explains(self, rule: str, variant: str, signature: str) -> bool:
        return any(
            fnmatchcase(signature, known) and fnmatchcase(f"{rule} {variant}", pattern)
            for known, patterns in self.checks.items()
            for pattern in patterns
        )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _read(script: Path) -> Finding:
    comment = script.read_text("utf-8").partition("# --- finding ---\n")[2]
    fields = parse_toml(re.sub(r"(?m)^# ?", "", comment))
    checks = fields.pop("checks")
    texts: dict[str, Any] = {name: _one_line(text) for name, text in fields.items()}
    return Finding(script, checks=checks, **texts)


@cache
def findings_of(backend: str) -> list[Finding]:
    return [_read(script) for script in sorted((_FOLDER / backend).glob("*.py"))]


def finding_named(name: str) -> Finding:
    return next(found for found in findings_of(name.partition("/")[0]) if found.name == name)


def explaining(backend: str, rule: str, variant: str, signature: str) -> list[Finding]:
    return [found for found in findings_of(backend) if found.explains(rule, variant, signature)]
