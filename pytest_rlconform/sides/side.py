"""One side of a comparison: what the user typed, and a run of the suite on it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from ..documents import read_document
from ..errors import UsageError
from ..results import FORMAT
from .overlay import Environment, Unusable, needs_of, overlay, pinned_versions

CURRENT = "current"
_PACKAGES = ("pytest_rlconform", "rlconform_checks", "rlconform_reference")
# Without the working folder first on the path, where a checkout would stand in for both sides.
_START = (
    "import runpy, sys; del sys.path[0]; runpy.run_module(sys.argv.pop(1), {}, '__main__', True)"
)


def _words(text: str) -> list[str]:
    if Path(text).expanduser().exists():
        return [text]
    text = re.sub(r"\s*(===?|[<>~!]=|[<>])\s*", r"\1", text)
    try:
        words = shlex.split(text, posix=os.name == "posix")
    except ValueError as error:
        raise UsageError(f"{text!r}: {error}") from None
    return [
        part for word in words for part in re.split(r",(?=[A-Za-z]|$)(?![^\[]*\])", word) if part
    ]


class Side:
    def __init__(self, text: str) -> None:
        self.label, self.python = text.strip(), sys.executable
        self.pins: list[str] = []
        self.checkouts: list[Path] = []
        if not self.label:
            raise UsageError(f"a side is pins, a checkout, a wheel, an interpreter or {CURRENT!r}")
        for word in _words(self.label):
            if word != CURRENT:
                self._take(word)

    def _take(self, word: str) -> None:
        path = Path(word).expanduser().absolute()
        # A bare name is a project's, even if a folder has that name too.
        if not re.search(r"[/\\]|^[.~]|\.whl$", word) or "://" in word:
            self.pins.append(_requirement(word))
        elif not path.exists():
            raise UsageError(f"there is no file or folder {path}")
        elif word.endswith(".whl"):
            try:
                parse_wheel_filename(path.name)
            except ValueError as error:
                raise UsageError(str(error)) from None
            self.pins.append(str(path))
        elif (path / "pyvenv.cfg").exists():
            self.python = str(path / ("bin/python" if os.name == "posix" else "Scripts/python.exe"))
        elif path.is_dir():
            self.checkouts.append(path.resolve())
        else:
            self.python = str(path)

    @property
    def sources(self) -> list[Path]:
        return [c / "src" if (c / "src").is_dir() else c for c in self.checkouts]

    def paths(self, scratch: Path) -> list[Path]:
        """What goes before the environment. A checkout is used as it lies, and is not built."""
        environment = Environment(self.python)
        found = self.sources
        found += [overlay(environment, self.pins)] if self.pins else []
        if self.python != sys.executable:
            found.append(_the_suite_alone(scratch))
            found += [overlay(environment, lacks)] if (lacks := _lacking(environment)) else []
        return found


def _lacking(environment: Environment) -> list[str]:
    """What the suite needs in another interpreter's environment."""
    installed, ours = environment.distributions(), metadata.distribution("pytest-rlconform")
    needs = [*needs_of(ours), *[Requirement("tomli")] * environment.release.startswith("3.10")]
    return [
        f"{need.name}{need.specifier}"
        for need in needs
        if need.name != "uv"  # which only the side that compares uses
        and not (
            (have := installed.get(canonicalize_name(need.name)))
            and need.specifier.contains(have.version, True)
        )
    ]


def _requirement(word: str) -> str:
    try:
        Requirement(word)
        if re.fullmatch(r"v?[\d.]+", word):
            raise InvalidRequirement
        pinned_versions([word])
    except (InvalidRequirement, InvalidVersion):
        raise UsageError(
            f"{word!r} is not a pin such as torchrl==0.8.1, nor a path such as ./fork"
        ) from None
    return word


def _the_suite_alone(scratch: Path) -> Path:
    """Both sides must be judged by this very release of it."""
    folder = scratch / "suite"
    for name in _PACKAGES:
        spec = find_spec(name)
        assert spec and spec.origin
        shutil.copytree(
            Path(spec.origin).parent, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    ours = metadata.distribution("pytest-rlconform")
    (info := folder / f"pytest_rlconform-{ours.version}.dist-info").mkdir()
    for name in ("METADATA", "entry_points.txt"):
        (info / name).write_text(ours.read_text(name) or "", encoding="utf-8")
    return folder


class Run:
    """Starts at once, so that two sides run side by side. Use it in a `with` block."""

    def __init__(self, side: Side, arguments: Sequence[str], env: str | None, root: Path) -> None:
        """`arguments` are options without their dashes, as in "rule=STEP"."""
        self.side = side
        self._scratch = tempfile.TemporaryDirectory(prefix="rlc-", ignore_cleanup_errors=True)
        scratch = Path(self._scratch.name)
        self.file, self.log = scratch / "report.json", scratch / "log"
        arguments = [*arguments, f"report={self.file}"]
        paths, folder = side.paths(scratch), root
        if env:
            # A file that is named from here is each checkout's own, where that has one.
            file = env.rpartition(":")[0]
            folder = next(
                (c for c in side.checkouts if file.endswith(".py") and (c / file).is_file()), folder
            )
            words = [
                "pytest_rlconform",
                "certify",
                *(f"--{a}" for a in arguments),
                f"--replays={scratch}",
                "--no-config",
                "--",
                env,
            ]
        else:
            (scratch / "pytest.ini").touch()  # no host's settings or conftest
            folder = scratch
            words = [
                "pytest",
                "-p",
                "rlconform",
                "-q",
                "--tb=no",
                *(f"--rl-{a}" for a in arguments),
            ]
        own = env or any(a.startswith("backend=") and ":" in a for a in arguments)
        search = [
            *map(str, paths),
            os.environ.get("PYTHONPATH", ""),
            str(folder if env else Path.cwd()) if own else "",
        ]
        variables = {
            name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")
        }
        variables |= {
            "PYTHONPATH": os.pathsep.join(filter(None, search)),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [side.python, "-c", _START, *words],
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def report(self) -> dict[str, Any]:
        self.process.wait()
        report = read_document(self.file, "report", FORMAT) if self.file.exists() else {}
        if not report.get("results") or not report["complete"]:
            said = self.log.read_text(errors="replace").strip()[-3000:].removeprefix("ERROR: ")
            raise Unusable(f"{self.side.label} could not be checked:\n{said}")
        for name, version in pinned_versions(self.side.pins).items():
            ran = report["versions"].get(name)
            # TorchRL's __version__ may have a local part that its release does not.
            if (
                version
                and ran
                and Version(ran).release[:3]
                != (*version.release, 0, 0)[: len(Version(ran).release[:3])]
            ):
                raise Unusable(f"{self.side.label} ran {name} {ran}, which is earlier on the path")
        return report | {"label": self.side.label}

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)  # its keeper cleans up after it
            self.process.wait()
        self._scratch.cleanup()
