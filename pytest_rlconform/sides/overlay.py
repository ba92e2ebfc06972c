"""Install a release, with what it needs, into a cached folder that goes first on the path."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from filelock import FileLock
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version
from uv import find_uv_bin

from ..errors import UsageError
from ..files import write_whole
from .index import index_url, releases

# Released in step with the first, which may not say so: torchrl 0.7 allows any later tensordict,
# and cannot import it.
_COMPANIONS = {"torchrl": "tensordict"}
_HEAVY = ("torch", "torchvision", "torchaudio")  # taken from the environment, unless named
_HOSTS = ("torch", "pytest", "hypothesis")  # what these need is never taken back to an older day


class Unusable(UsageError):
    """This side cannot be installed or imported."""


def cache_folder() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("RLCONFORM_CACHE") or caches / "rlconform").absolute()


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


def needs_of(distribution: metadata.Distribution) -> list[Requirement]:
    needs = map(Requirement, distribution.requires or ())
    return [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]


class Environment:
    """An interpreter, and what is installed for it."""

    def __init__(self, python: str = sys.executable) -> None:
        self.python, path, self.release = python, sys.path, sys.version
        if python != sys.executable:
            ask = [python, "-c", "import json, sys; print(json.dumps([sys.path[1:], sys.version]))"]
            try:
                path, self.release = json.loads(subprocess.check_output(ask))
            except (OSError, ValueError, subprocess.CalledProcessError) as error:
                raise Unusable(f"{python} is not a working Python: {error}") from None
        self.path = [folder for folder in path if folder and Path(folder) != Path.cwd()]

    @property
    def stamp(self) -> str:
        """Changes when something is installed. Only folder names are read, which is quick."""
        names = (found.name for folder in self.path for found in Path(folder).glob("*-info"))
        return digest(self.python, self.release, sorted(names))

    def distributions(self) -> dict[str, metadata.Distribution]:
        found = list(metadata.distributions(path=self.path))[::-1]
        return {canonicalize_name(one.name): one for one in found if one.name}


def _name_and_version(pin: str) -> tuple[str, Version | None]:
    if pin.endswith(".whl"):
        name, version, *_ = parse_wheel_filename(Path(pin).name)
        return name, version
    wanted = Requirement(pin)
    exact = [s.version for s in wanted.specifier if s.operator == "==" and "*" not in s.version]
    return canonicalize_name(wanted.name), Version(exact[0]) if exact else None


def pinned_versions(pins: Iterable[str]) -> dict[str, Version | None]:
    return dict(map(_name_and_version, pins))


def _uv(environment: Environment, *arguments: object, folder: Path) -> None:
    command = [
        find_uv_bin(),
        "pip",
        *map(str, arguments),
        "--quiet",
        "--python",
        environment.python,
    ]
    variables = os.environ | {"UV_DEFAULT_INDEX": index_url(), "NO_COLOR": "1"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        raise Unusable(done.stderr.strip()[-1500:])


def _last_day(pins: Sequence[str]) -> str | None:
    """The day after the newest of the named releases came out."""
    days = []
    for pin in pins:
        name, version = _name_and_version(pin)
        with suppress(UsageError):  # uv may know other indexes
            days.append(
                releases(name).get(version) if version and not pin.endswith(".whl") else None
            )
    return str(max(filter(None, days)) + timedelta(1)) if days and all(days) else None


def _under_hosts(installed: Mapping[str, metadata.Distribution]) -> set[str]:
    found, waiting = set(), list(_HOSTS)
    while waiting:
        if (name := waiting.pop()) in installed and name not in found:
            found.add(name)
            waiting += [canonicalize_name(need.name) for need in needs_of(installed[name])]
    return found - {"numpy"}


def _resolve(environment: Environment, pins: Sequence[str], folder: Path) -> list[str]:
    """As of the release's day. What is installed stays, if it fits and is no newer than that."""
    named, installed = pinned_versions(pins), environment.distributions()
    versions = {name: Version(one.version) for name, one in installed.items()}
    paired = {
        _COMPANIONS[name]: f"{version.major}.{version.minor}.*"
        for name, version in named.items()
        if name in _COMPANIONS and version and _COMPANIONS[name] not in named
    }
    (folder / "wanted").write_text(
        "\n".join(Path(pin).as_uri() if pin.endswith(".whl") else pin for pin in pins)
    )
    (folder / "paired").write_text(
        "\n".join(f"{name}=={series}" for name, series in paired.items())
    )
    (folder / "heavy").write_text("\n".join(name for name in _HEAVY if name not in named))
    preferred = "\n".join(f"{name}=={v}" for name, v in versions.items() if name not in named)
    ask = [
        "compile",
        "wanted",
        "-c",
        "paired",
        "--excludes",
        "heavy",
        "-o",
        "chosen",
        "--no-annotate",
        "--no-header",
    ]
    day = _last_day(pins)
    dated = [
        f"--exclude-newer={day}",
        *(f"--exclude-newer-package={name}=2999-01-01" for name in paired),
    ]
    # A mirror may have dates for some projects only.
    for limits in [dated, []] if day else [[]]:
        (folder / "chosen").write_text(preferred)
        try:
            _uv(environment, *ask, *limits, folder=folder)
            break
        except Unusable:
            if not limits:
                raise
    hosted, chosen = _under_hosts(installed), []
    for line in (folder / "chosen").read_text().splitlines():
        name, version = _name_and_version(line.partition(" @ ")[2] or line)
        have = versions.get(name)
        # A named release always goes in, since what is installed may be an edited checkout.
        if name in named or not (
            have and version and (have == version or (name in hosted and have > version))
        ):
            chosen.append(line)
    return chosen


def _install(environment: Environment, chosen: Sequence[str], target: Path, folder: Path) -> None:
    (folder / "chosen").write_text("\n".join(chosen))
    (folder / "overlay").mkdir()
    if chosen:
        options = ["--no-deps", "--compile-bytecode", "--target", "overlay"]
        _uv(environment, "install", "-r", "chosen", *options, folder=folder)
    shutil.move(folder / "overlay", target)  # whole, or not at all


def overlay(environment: Environment, pins: Sequence[str]) -> Path:
    """A pin is a requirement, or the absolute path of a wheel."""
    wheels = [sha256(Path(pin).read_bytes()).hexdigest() for pin in pins if pin.endswith(".whl")]
    cache = cache_folder()
    memo = cache / f"{digest(environment.stamp, sorted(pins), wheels)}.txt"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{memo}.lock"):
            # A range can mean another release tomorrow.
            if (
                memo.exists()
                and all(pinned_versions(pins).values())
                and (cache / memo.read_text()).is_dir()
            ):
                return cache / memo.read_text()
            print(f"Installing {' '.join(pins)} into {cache}", file=sys.stderr, flush=True)
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                chosen = _resolve(environment, pins, Path(folder))
                target = cache / digest(environment.release, chosen, wheels)
                with FileLock(f"{target}.lock"):
                    if not target.exists():
                        _install(environment, chosen, target, Path(folder))
            write_whole(memo, target.name)
    except Unusable as error:
        raise Unusable(f"{' '.join(pins)} cannot be installed:\n{error}") from None
    except OSError as error:
        raise UsageError(
            f"the cache {cache} cannot be used: {error}; set RLCONFORM_CACHE"
        ) from None
    return target
