"""Turn an exception into a verdict: is it the library's fault, or ours?"""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FrameType
from typing import Any

from .core import roles
from .core.backend import Refusal
from .core.maker import Maker
from .core.outcomes import Blocked, Outcome, Unsupported, Violation

_PLUMBING = {"_pytest", "pluggy", "pytest", "hypothesis", "numpy", *sys.stdlib_module_names}
_OURS = {"pytest_rlconform", "rlconform_checks", "__main__"}  # the last is a check's script
# How multiprocessing and threading print an exception that ends a worker.
_WORKER_DEATH = re.compile(
    r"^(?:Process \S+|Exception in thread .+):$(?s:.*?)^(?:\w+\.)*(([A-Z]\w*): .*)$", re.MULTILINE
)


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    signature: str = ""
    message: str = ""
    details: str = ""  # a traceback or stacks, for the terminal only
    picture: Sequence[Mapping[str, Any]] = ()


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def raised_in_building(error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code is Maker.__call__.__code__ for frame, _ in frames)


def _unexpected(error: BaseException, check: CodeType | None) -> Verdict:
    frames = list(traceback.walk_tb(error.__traceback__))
    theirs = [frame for frame, _ in frames if _package(frame) not in _PLUMBING | _OURS]
    # The cause is for the message only: which worker's exception comes first can be a race.
    cause = error
    while cause.__cause__:
        cause = cause.__cause__
        frames += traceback.walk_tb(cause.__traceback__)
    shown = [(frame, line) for frame, line in frames[1:] if _package(frame) not in _PLUMBING]
    described = "".join(traceback.format_exception_only(cause)).strip()
    details = "".join(traceback.StackSummary.extract(iter(shown)).format()) + described
    headline = " ".join(described.split())[:300]
    in_the_check = bool(theirs) and theirs[-1].f_code is check  # a user's own
    if in_the_check and isinstance(error, AssertionError):
        return Verdict(Outcome.FAIL, "assertion", " ".join(str(error).split())[:300], details)
    if not theirs or in_the_check:
        return Verdict(Outcome.ERROR, f"suite:{type(error).__name__}", headline, details)
    # From Python 3.12 on, a comprehension has no frame of its own.
    names = [frame.f_code.co_name for frame in theirs]
    function = next((name for name in reversed(names) if not name.endswith("comp>")), names[-1])
    signature = f"raises:{type(error).__name__}@{function}"
    return Verdict(Outcome.FAIL, signature, f"{function} raised {headline}", details)


def traced_to_worker(verdict: Verdict, output: str) -> Verdict:
    """Name the cause of a worker's death. Whether the caller then raises or hangs can be a race."""
    is_effect = verdict.outcome is Outcome.FAIL and verdict.signature.startswith(
        ("raises:", "hang")
    )
    if is_effect and (death := _WORKER_DEATH.search(output)):
        message = f"a worker died of {death[1][:200]}; then {verdict.message}"
        return replace(verdict, signature=f"worker-died:{death[2]}", message=message)
    return verdict


def _incomplete(error: BaseException | None, makers: Iterable[Maker[Any]]) -> Verdict | None:
    """An adapter that lacks a part of its role is no fault of its library."""
    if not isinstance(error, AttributeError):
        return None
    for maker in makers:
        role = maker.variant.role
        protocol = getattr(roles, role.value.title().replace("_", ""))
        if error.obj is maker.latest and hasattr(protocol, error.name or "_"):
            member = inspect.getattr_static(protocol, error.name or "")
            signature = "" if isinstance(member, property) else inspect.signature(member)
            message = (
                f"the adapter {type(error.obj).__name__} lacks {error.name}{signature}, which the "
                f"role {role.value} has. Write it, or have it raise Unsupported."
            )
            return Verdict(Outcome.ERROR, f"adapter:{error.name}", message.replace("'", ""))
    return None


def verdict_for(
    error: BaseException | None,
    limit: Refusal | None,
    makers: Iterable[Maker[Any]],
    check: Callable[..., object],
) -> Verdict:
    """`limit` is the refusal in which the backend says that this check ends."""
    if incomplete := _incomplete(error, makers):
        return incomplete
    if isinstance(error, Unsupported):
        return Verdict(Outcome.UNSUPPORTED, message=str(error))
    if isinstance(error, Blocked):
        return Verdict(Outcome.BLOCKED, message=str(error))
    if isinstance(error, Violation):
        return Verdict(Outcome.FAIL, error.signature, error.message, picture=error.picture)
    if error is None:
        if limit:
            message = f"this works, but the backend declares a limit: {limit.reason}"
            return Verdict(Outcome.FAIL, "stale-limit", message)
        return Verdict(Outcome.PASS)
    if limit and limit.covers(error):
        return Verdict(Outcome.UNSUPPORTED, message=limit.reason)
    # Not at the top: a spawned runner imports this before pytest, which then warns about plugins.
    from hypothesis.errors import Flaky

    if isinstance(error, Flaky):
        # Hypothesis saw a fault that did not come back when it replayed the same input.
        causes = getattr(error, "exceptions", None) or [error.__context__]
        if causes[0] is not None:
            return verdict_for(causes[0], limit, makers, check)
    return _unexpected(error, getattr(inspect.unwrap(check), "__code__", None))
