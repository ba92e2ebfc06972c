"""Read what people save, and write so that a reader never sees part of a file."""

import codecs
import os
import sys
from pathlib import Path
from typing import Any

from .errors import UsageError

LARGEST = 64_000_000  # bytes

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def parse_toml(text: str) -> dict[str, Any]:
    """Raises a `ValueError` that says where the text is wrong."""
    document: dict[str, Any] = tomllib.loads(text)
    return document


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with its mark, as a redirect in Windows PowerShell writes."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
        if len(data) > LARGEST:
            raise UsageError(f"{path} is larger than the limit of {LARGEST // 10**6} MB")
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None


def write_whole(path: Path, text: str) -> None:
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def require_writable(path: Path, what: str) -> Path:
    """Before the run, so that its results are not lost."""
    folder = next((parent for parent in path.resolve().parents if parent.exists()), path)
    if path.is_dir() or not folder.is_dir():
        raise UsageError(f"the {what} {path} cannot be written: no file can be at that path")
    if not os.access(folder, os.W_OK):
        raise UsageError(f"the {what} {path} cannot be written: {folder} is read-only")
    return path
