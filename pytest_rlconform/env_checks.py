"""An env's checks as pytest items. The first certifies the env, and each shows its result."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from dataclasses import asdict
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import pytest

from .envs.configured import certify_as_set, plan_for
from .envs.wording import describe_finding
from .errors import UsageError
from .settings import Settings

if TYPE_CHECKING:
    from .envs.certificate import Certificate

_CERTIFICATES: pytest.StashKey[dict[str, Certificate | UsageError]] = pytest.StashKey()


def _certify(config: pytest.Config, settings: Settings, env: str) -> Certificate | UsageError:
    try:
        return certify_as_set(settings, env, echo=config.getoption("capture", "no") == "no")
    except UsageError as error:
        return error


def _certify_once(config: pytest.Config, settings: Settings, env: str) -> Certificate | UsageError:
    """Xdist's workers share the work, since there may be only one instance of the env."""
    if not hasattr(config, "workerinput"):
        return _certify(config, settings, env)
    from filelock import FileLock

    shared = vars(config)["_tmp_path_factory"].getbasetemp().parent
    name = f"{config.workerinput['testrunuid']}{env}".encode(errors="replace")
    path = shared / f"rlconform-{sha256(name).hexdigest()[:16]}"
    with FileLock(f"{path}.lock"):
        if not path.exists():
            path.write_bytes(pickle.dumps(_certify(config, settings, env)))
    found: Certificate | UsageError = pickle.loads(path.read_bytes())
    return found


class EnvCheck(pytest.Item):
    def __init__(self, *, settings: Settings, env: str, check: str, **node: Any) -> None:
        super().__init__(**node)
        self.settings, self.env, self.check = settings, env, check
        self.told: dict[str, Any] = {}  # for the report
        self.explanation = ""
        self.add_marker("rlconform")

    def runtest(self) -> None:
        known = self.config.stash.setdefault(_CERTIFICATES, {})
        is_first = self.env not in known
        if is_first:
            known[self.env] = _certify_once(self.config, self.settings, self.env)
        certificate = known[self.env]
        if isinstance(certificate, UsageError):
            self.told = {"rl_problem": str(certificate)}
            pytest.skip("the env could not be certified")
        result = next(r for r in certificate.results if f"{r.rule}/{r.variant}" == self.check)
        self.told = {"rl_result": asdict(result)}
        if is_first:
            self.told["rl_certificate"] = certificate.as_entry()
            self.told["rl_fingerprint"] = certificate.fingerprint
        findings = certificate.by_check.get(self.check, [])
        lines = [line for finding in findings for line in (*describe_finding(asdict(finding)), "")]
        self.explanation = "\n".join([f"{result.rule}: {result.message}", "", *lines])

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.name


class EnvChecks(pytest.File):
    settings: Settings

    def collect(self) -> Iterator[EnvCheck]:
        for env in self.settings.envs:
            for check in plan_for(self.settings, env).checks:
                rule, _, variant = check.partition("/")
                name = f"{rule}[{env}{f'-{variant}' * (variant != 'default')}]"
                yield EnvCheck.from_parent(
                    self, name=name, settings=self.settings, env=env, check=check
                )
