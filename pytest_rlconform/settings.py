"""The run's settings: the command line, over `[tool.rlconform]` in pyproject.toml."""

import math
import multiprocessing
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from .spelling import unknown

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# Each key is an option's name without "--rl-".
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "backend": ((list, str), "a name or a list of names"),
    "rule": ((list, str), "an id or a list of ids"),
    "report": ((list, str), "a file or a list of files"),
    "start-method": ((str,), "a string"),
    "strict": ((bool,), "true or false"),
    "hang-seconds": ((int, float), "a number"),
}


@dataclass(frozen=True)
class Settings:
    backends: Sequence[str]
    rules: Sequence[str]
    reports: Sequence[Path]
    start_method: str | None
    strict: bool
    hang_seconds: float


def _read_table(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise pytest.UsageError(f"{path}: {error}") from None
    table = document.get("tool", {}).get("rlconform", {})
    if not isinstance(table, dict):
        raise pytest.UsageError(f"{path}: tool.rlconform must be a table")
    for key, value in table.items():
        if key not in _TYPES:
            raise unknown(f"key in [tool.rlconform] of {path}:", key, _TYPES)
        types, description = _TYPES[key]
        items = value if isinstance(value, list) else []
        if type(value) not in types or not all(isinstance(item, str) for item in items):
            raise pytest.UsageError(f"{path}: {key} must be {description}, not {value!r}")
    return table


def _listed(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def _names(value: str | list[str] | None) -> list[str]:
    """People write lists with commas, whatever the help says."""
    return [name.strip() for names in _listed(value) for name in names.split(",")]


def _report_path(folder: Path, name: str) -> Path:
    path = folder / Path(name).expanduser()
    if path.suffix.lower() != ".json":
        raise pytest.UsageError(f"the report {name} must be a .json file")
    if path.is_dir() or not next(parent for parent in path.parents if parent.exists()).is_dir():
        raise pytest.UsageError(f"the report {name} cannot be written: no file can be at that path")
    return path


def read_settings(config: pytest.Config) -> Settings:
    table = _read_table(config.rootpath / "pyproject.toml")

    def value(key: str, default: Any = None) -> Any:
        typed = config.getoption("--rl-" + key)
        return table.get(key, default) if typed is None else typed

    method, methods = value("start-method"), multiprocessing.get_all_start_methods()
    if method is not None and method not in methods:
        raise unknown("start method", method, methods)
    hang_seconds = value("hang-seconds", 4.0)
    if not 0 < hang_seconds < math.inf:
        raise pytest.UsageError(f"hang-seconds must be a positive number, not {hang_seconds}")
    folder = config.invocation_params.dir if config.option.rl_report else config.rootpath
    return Settings(
        backends=_names(value("backend")),
        rules=_names(value("rule")),
        reports=[_report_path(folder, name) for name in _listed(value("report"))],
        start_method=method,
        strict=value("strict", False),
        hang_seconds=hang_seconds,
    )
