"""The run's settings: the command line, over `[tool.rlconform]` in pyproject.toml."""

import ast
import math
import multiprocessing
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import UsageError, unknown
from .files import parse_toml, read_text, require_writable
from .options import FOR_AN_ENV, KINDS, OPTIONS
from .reports import FORMS

# A run that always updated its baseline could never fail, and one shard would check too little.
_IN_THE_FILE = [key for key in OPTIONS if key not in ("update-baseline", "shard")]
PER_ENV = (*FOR_AN_ENV, "backend", "rule", "hang-seconds")


def _validate(table: Any, keys: Any, name: str, path: Path) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UsageError(f"{path}: {name} must be a table")
    for key, value in table.items():
        if key not in keys:
            raise unknown(f"key in [{name}] of {path}:", key, keys)
        if key == "for":
            if not isinstance(value, dict):
                raise UsageError(f"{path}: {name}.for must be a table")
            for target, own in value.items():
                _validate(own, PER_ENV, f'{name}.for."{target}"', path)
            continue
        _, types, description = KINDS[OPTIONS[key][0]]
        items = value if isinstance(value, list) else []
        if type(value) not in types or not all(isinstance(item, str) for item in items):
            raise UsageError(f"{path}: {key} must be {description}, not {value!r}")
    return table


def _read_table(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    text = read_text(path)
    try:
        document = parse_toml(text)
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    tools = document.get("tool", {})
    for name in tools.keys() - {"rlconform"}:
        if sorted(re.sub("pytest|[-_]", "", name.lower())) == sorted("rlconform"):
            raise UsageError(f"{path}: the table is [tool.rlconform], not [tool.{name}]")
    table = tools.get("rlconform", {})
    return _validate(table, [*_IN_THE_FILE, "for"], "tool.rlconform", path)


def _typed_value(text: str) -> Any:
    """A Python literal, or true or false, or else the text itself."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(text.strip())
    return {"true": True, "false": False}.get(text, text)


def _pairs(key: str, typed: list[str]) -> dict[str, Any]:
    pairs = {}
    for pair in typed:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise UsageError(f"{key} takes {OPTIONS[key][1]}, not {pair!r}")
        pairs[name.strip()] = _typed_value(value) if key == "arg" else value
    return pairs


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text, re.ASCII)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"a shard is I/N with I from 1 to N, such as 1/4, not {text!r}")
    return int(match[1]), int(match[2])


class Settings:
    """`typed` is what the command line gave, by key. `folder` is where it was typed."""

    def __init__(
        self, typed: Mapping[str, Any], folder: Path, root: Path, *, read: bool = True
    ) -> None:
        self.typed = {key: value for key, value in typed.items() if value is not None}
        self.folder, self.root = folder, root
        self.table = _read_table(root / "pyproject.toml") if read else {}
        self.own = {
            self._name(env, root): table for env, table in self.table.get("for", {}).items()
        }
        self.backends, self.rules = self.names("backend"), self.names("rule")
        named = {
            self._name(target, self.folder_of("env")): target.strip()
            for target in self.listed("env")
        }
        self.envs, self.as_typed = list(named), named
        self.strict: bool = self.get("strict") or False
        self.thorough: bool = self.get("thorough") or False
        self.shard = _shard(self.typed["shard"]) if "shard" in self.typed else None
        self.start_method: str | None = self.get("start-method")
        self.hang_seconds: float | None = self.get("hang-seconds")
        self.reports = [self._report_path(name) for name in self.listed("report")]
        self.baseline = (
            self.path("baseline", name) if (name := self.get("baseline")) is not None else None
        )
        self.updates_baseline = bool(self.get("update-baseline"))
        self.observes = bool(self.baseline or self.get("observe"))
        if self.updates_baseline and not self.baseline:
            raise UsageError("update-baseline needs a baseline: name its file")
        if self.baseline and self.baseline.resolve() in map(Path.resolve, self.reports):
            raise UsageError(f"{self.baseline} cannot be both the baseline and a report")
        methods = multiprocessing.get_all_start_methods()
        if self.start_method not in (None, *methods):
            raise unknown("start method", str(self.start_method), methods)
        if self.hang_seconds is not None and not 0 < self.hang_seconds < math.inf:
            raise UsageError(f"hang-seconds must be a positive number, not {self.hang_seconds}")

    def _name(self, target: str, folder: Path) -> str:
        """A file of the project has one name, however it is reached: its path from the root."""
        place, _, factory = target.strip().rpartition(":")
        path = (
            Path(os.path.abspath(folder / Path(place).expanduser()))
            if place.endswith(".py")
            else None
        )
        if path and path.is_relative_to(self.root):
            return f"{path.relative_to(self.root).as_posix()}:{factory}"
        return target.strip()

    def _layers(self, env: str) -> list[Mapping[str, Any]]:
        return [self.table, self.own.get(env, {}), self.typed]

    def get(self, key: str, env: str = "") -> Any:
        return next((layer[key] for layer in self._layers(env)[::-1] if key in layer), None)

    def listed(self, key: str, env: str = "") -> list[str]:
        value = self.get(key, env)
        return [value] if isinstance(value, str) else value or []

    def names(self, key: str, env: str = "") -> list[str]:
        """People write lists with commas, whatever the help says."""
        return [name.strip() for names in self.listed(key, env) for name in names.split(",")]

    def pairs(self, key: str, env: str) -> dict[str, Any]:
        general, own, typed = (layer.get(key, {}) for layer in self._layers(env))
        return {**general, **own, **_pairs(key, typed)}

    def folder_of(self, key: str) -> Path:
        """What a relative path in this setting starts from."""
        return self.folder if key in self.typed else self.root

    def path(self, key: str, name: str) -> Path:
        return self.folder_of(key) / Path(name).expanduser()

    def _report_path(self, name: str) -> Path:
        path = self.path("report", name)
        if path.suffix.lower() not in FORMS:
            raise UsageError(f"the report {name} must be a .json, .html, .md or .svg file")
        with suppress(OSError), path.open("rb") as file:
            if re.match(rb'\W*"format": *\d+,\s*"suite"', file.read(100)):
                raise UsageError(f"{name} is a baseline, which the report would overwrite")
        return require_writable(path, "report")


def root_above(folder: Path) -> Path:
    """The command's stand-in for pytest's root folder."""
    return next((p for p in (folder, *folder.parents) if (p / "pyproject.toml").is_file()), folder)
