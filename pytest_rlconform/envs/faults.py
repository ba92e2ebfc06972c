"""What went wrong in one trial, and whose line of code it was."""

import linecache
import re
import sysconfig
import traceback
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path as FilePath
from typing import Any, Literal

from .frozen import Path

_OURS = str(FilePath(__file__).parent.parent)
_LIBRARIES = re.compile(r"[/\\](gymnasium|numpy|pettingzoo|tensordict|torch|torchrl)[/\\]")
_REFUSED_ARGUMENT = re.compile(r"(reset|step|_set_seed)\(\) .*argument")


@dataclass(eq=False)
class Fault(Exception):
    rule: str
    kind: str
    message: str
    at: int = 0  # the call that shows it
    path: Path = ()
    soft: bool = False  # a convention, whatever the rule's level
    check: str = ""  # Python that is true after that call, once the fault is mended
    watch: Literal["", "returned", "given"] = ""  # or: the value at `path` must stay as it is
    source: str = ""
    fix: str = ""  # where more can be said than the rule says

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, astuple(self)


def _is_plumbing(file: str) -> bool:
    standard = file.startswith(sysconfig.get_path("stdlib")) and "-packages" not in file
    return standard or file.startswith((_OURS, "<frozen"))


def authors_line(frames: Iterable[tuple[str, int, str]]) -> tuple[str, str]:
    """The function and the line to look at, given (file, line, function) innermost first."""
    theirs = [frame for frame in frames if not _is_plumbing(frame[0])]
    if not theirs:
        return "", ""
    file, line, function = next((f for f in theirs if not _LIBRARIES.search(f[0])), theirs[0])
    code = linecache.getline(file, line).strip()
    return function, f"{file}:{line} in {function}: {code}".removesuffix(": ")


def frames_of(error: BaseException) -> list[tuple[str, int, str]]:
    frames = traceback.walk_tb(error.__traceback__)
    return [(f.f_code.co_filename, line, f.f_code.co_name) for f, line in frames][::-1]


def described(error: BaseException) -> str:
    return " ".join("".join(traceback.format_exception_only(error)).split())[:300]


def fault_for(error: BaseException, verb: str) -> Fault:
    """The env's exception as a fault. One that never left our own code is raised again."""
    if isinstance(error, Fault):
        return error
    function, source = authors_line(frames_of(error))
    if isinstance(error, TypeError) and (refusal := _REFUSED_ARGUMENT.search(str(error))):
        return Fault("ENV-1", f"signature:{refusal[1]}", described(error), source=source)
    if not function and verb != "copy":
        raise error
    kind = f"raises:{type(error).__name__}@{function}"
    message = f"{verb.removesuffix('_with_options')} raised {described(error)}"
    return Fault("ENV-8", kind, message, source=source)


def their_traceback(error: BaseException, *, whole: bool = False) -> str:
    """Without our frames and the import machinery's."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if whole or not _is_plumbing(frame.filename)]
    return "".join(report.format()).rstrip()
