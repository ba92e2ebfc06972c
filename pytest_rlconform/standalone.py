"""One check as a script that runs with plain Python, for a bug report."""

import ast
import faulthandler
import inspect
import multiprocessing
import os
import sys
import tempfile
import textwrap
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from .blame import verdict_for
from .core.backend import Backend, Variant
from .core.maker import Maker
from .core.marks import Cases, marks_of
from .core.outcomes import Outcome
from .isolation.processes import end_all, remove_scratch
from .registry import load_backends
from .text import wrapped

_PATIENCE = 90  # seconds; spawned workers import torch anew
CANNOT_TELL = 125  # as `git bisect run` takes it


def _cases(check: Callable[..., None], name: str) -> list[Any]:
    """The values that a check's parameter takes."""
    for mark in marks_of(check):
        if isinstance(mark, Cases) and name in mark.names:
            return [case.values[mark.names.index(name)] for case in mark.cases]
    raise LookupError(f"{check.__name__} has no parameter {name}")


def case(module: str, check: str, name: str, position: int) -> Any:
    return _cases(getattr(sys.modules[module], check), name)[position]


def _argument(check: Callable[..., None], name: str, value: Any) -> str:
    if value is None or type(value) in (bool, int, str):
        return f"{name}={value!r}"
    position = next(i for i, known in enumerate(_cases(check, name)) if known is value)
    return f"{name}=case({check.__module__!r}, {check.__name__!r}, {name!r}, {position})"


def _bare_source(check: Callable[..., None]) -> str:
    """Without its decorators."""
    lines = textwrap.dedent(inspect.getsource(check)).splitlines()
    return "\n".join(lines[ast.parse("\n".join(lines)).body[0].lineno - 1 :])


def script_for(
    check: Callable[..., None],
    parameters: Mapping[str, Any],
    backend: Backend,
    result: Mapping[str, Any],
    where: Mapping[str, Any],
) -> str:
    """`where` is the keyword arguments of `run`."""
    source = _bare_source(check)
    used = sorted(
        {n.id for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Name)}
        & check.__globals__.keys()
    )
    versions = ", ".join(f"{name} {version}" for name, version in backend.versions.items())
    about = [
        f"{result['rule']}: {result['sentence']}",
        f"Seen with {versions or backend.name}, in {result['variant']}: {result['message']}",
    ]
    comment = "\n#\n".join(wrapped(" ".join(text.split()), "# ", "# ") for text in about)
    arguments = [f"{name}={value!r}" for name, value in where.items() if value]
    arguments += [_argument(check, name, value) for name, value in parameters.items()]
    given = "".join(f"        {argument},\n" for argument in arguments)
    return f"""\
# A finding of pytest-rlconform, which this script needs. Run it with plain Python: it exits 1 while
# the fault is there, and 0 once it is mended.
#
{comment}
from pytest_rlconform.standalone import {"case, " * ("=case(" in given)}run
from {check.__module__} import {", ".join(used)}


{source}


if __name__ == "__main__":
    run(
        {check.__name__},
{given}    )
"""


def _conclude(
    check: Callable[..., None], variant: Variant, name: str, parameters: dict[str, Any]
) -> int:
    maker: Maker[Any] = Maker(variant)
    error = None
    try:
        check(**{f"rl_make_{variant.role.value}": maker}, **parameters)
        maker.close()
    except Exception as raised:
        error = raised
    verdict = verdict_for(error, variant.limit_for(name), [maker], check)
    print(
        verdict.details,
        f"{verdict.outcome.value} {verdict.signature}".strip(),
        verdict.message,
        sep="\n",
        flush=True,
    )
    return {Outcome.PASS: 0, Outcome.FAIL: 1}.get(verdict.outcome, CANNOT_TELL)


def run(
    check: Callable[..., None],
    *,
    backend: str,
    variant: str,
    name: str,
    start_method: str = "spawn",
    thorough: bool = False,
    **parameters: Any,
) -> NoReturn:
    multiprocessing.set_start_method(start_method, force=True)
    (loaded,) = load_backends([backend], Path.cwd(), thorough=thorough).values()
    chosen = next(known for known in loaded.variants if known.name == variant)

    scratch = tempfile.tempdir = os.environ["TMPDIR"] = tempfile.mkdtemp(prefix="rlc-")

    def leave(status: int) -> NoReturn:
        end_all()  # a broken pipeline may never close
        remove_scratch(Path(scratch))
        os._exit(status)

    def give_up() -> None:
        print(f"fail hang\nthe check had not finished after {_PATIENCE} s", flush=True)
        faulthandler.dump_traceback()
        leave(1)

    threading.Timer(_PATIENCE, give_up).start()
    leave(_conclude(check, chosen, name, parameters))
