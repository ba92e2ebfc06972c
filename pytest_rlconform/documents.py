"""Read one of our JSON files, or say exactly what is wrong with it."""

import json
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import Any

import fastjsonschema

from .errors import UsageError
from .files import read_text

_CONFLICT = re.compile(r"^(?:<{7}|={7}|>{7})(?:\s|$)", re.MULTILINE)


def schema_text(kind: str) -> str:
    return files(__package__).joinpath(f"schemas/{kind}.json").read_text(encoding="utf-8")


def _without_doubled_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(
            f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is there twice"
        )
    return found


def _parse(text: str, path: Path) -> Any:
    if marker := _CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise UsageError(f"{path}, line {line}: it has merge-conflict markers; resolve them first")
    try:
        return json.loads(text, object_pairs_hook=_without_doubled_keys)
    except json.JSONDecodeError as error:
        ends_early = (
            not text[error.pos :].strip()
            or "Unterminated" in error.msg
            or text.count("{") > text.count("}")
        )
        cause = "it is empty or cut short" if ends_early else "it is not valid JSON"
        raise UsageError(f"{path}, line {error.lineno}: {cause} ({error.msg})") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None


def read_document(path: Path, kind: str, newest: int) -> dict[str, Any]:
    document = _parse(read_text(path), path)
    if (
        isinstance(document, dict)
        and type(found := document.get("format")) is int
        and found > newest
    ):
        raise UsageError(
            f"{path} has format {found}, which is newer than this release reads ({newest}); "
            "upgrade pytest-rlconform"
        )
    try:
        fastjsonschema.validate(json.loads(schema_text(kind)), document)
    except fastjsonschema.JsonSchemaValueException as error:
        cause = error.message.replace("data.", "", 1).replace("data ", "it ", 1)
        if error.rule == "additionalProperties" and error.rule_definition is False:
            unknown = ", ".join(
                map(repr, sorted(error.value.keys() - error.definition["properties"].keys()))
            )
            cause = f"{cause.partition(' ')[0]} has the unknown key {unknown}"
        raise UsageError(f"{path} is not a {kind}: {cause}") from None
    checked: dict[str, Any] = document
    return checked
