"""What the supervisor, the keeper and the runner tell each other."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..blame import Verdict


@dataclass(frozen=True)
class Brief:
    """How to run the checks of this session."""

    start_method: str
    hang_seconds: float
    echo: bool  # pass output on as it comes (-s)
    # To collect the same tests again, for a runner that cannot be forked.
    arguments: tuple[str, ...]
    folder: Path

    @property
    def forks(self) -> bool:
        return self.start_method != "spawn"


@dataclass
class Reply:
    """What became of one check."""

    reports: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[tuple[str, str, str, int]] = field(default_factory=list)
    spoilt: bool = False  # processes or threads are left over
    loss: Verdict | None = None  # why there are no reports
    output: str = ""
    seconds: float = 0.0
