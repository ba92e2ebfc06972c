"""Mount the installed checks at the virtual path `rlconform/`, under pytest's root."""

import importlib
import re
from collections.abc import Generator, Iterable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from rlconform_checks import FAMILIES

from .added import Added
from .catalogue import bundled_rules, import_family, rules_named
from .core.marks import Cases, Needs, marks_of
from .core.rules import RULES, check_of
from .env_checks import EnvChecks
from .envs.configured import is_env_rule, plan_for
from .errors import UsageError
from .isolation.heap import lasting
from .options import FOR_AN_ENV
from .selection import OWN_BACKEND, check_in, choices_of, without_spare_placeholders
from .settings import Settings

# Pytest prints node ids relative to the working folder, hence the leading dots.
_SELECTOR = re.compile(r"(?:\.\.?/)*(rlconform(?:/.*)?)")
_BUNDLED = {*FAMILIES, "ENV"}


def _rule_ids(settings: Settings, named: list[str]) -> set[str]:
    """Of the backends' rules. An env is certified alone, unless some of those are named."""
    chosen = {rule.id for rule in rules_named(named)}
    of_backends = {rule.id for rule in bundled_rules() if rule.family in FAMILIES}
    if chosen - of_backends and not settings.envs:
        raise UsageError("the ENV rules are about an env of your own: name it with --rl-env")
    return chosen & of_backends if settings.rules or settings.envs else of_backends


def _as_pytest_mark(mark: Needs | Cases) -> pytest.MarkDecorator:
    if isinstance(mark, Needs):
        return pytest.mark.rl_needs(*mark.traits, without=mark.without)
    cases = [
        pytest.param(*c.values, id=c.id, marks=list(map(_as_pytest_mark, c.needs)))
        for c in mark.cases
    ]
    return pytest.mark.parametrize(mark.names, cases)


def _marked(module: ModuleType) -> ModuleType:
    for function in vars(module).values():
        if not hasattr(function, "pytestmark"):
            for mark in marks_of(function):
                _as_pytest_mark(mark)(function)
    return module


class Family(pytest.Module):
    rules: set[str]

    def collect(self) -> list[pytest.Item]:
        return list(self._items)

    @cached_property
    def _items(self) -> list[pytest.Item]:
        self.obj = _marked(import_family(self.name.upper()))
        # A rule that every chosen backend is exempt from leaves pytest's empty-parameter item.
        with lasting():
            items = [item for item in super().collect() if isinstance(item, pytest.Item)]
        return without_spare_placeholders([item for item in items if check_in(item)])

    def istestfunction(self, obj: object, name: str) -> bool:
        """By declaration, whatever the host's `python_functions`."""
        check = check_of(obj) if name.startswith("test_") else None
        return check is not None and check.rule.id in self.rules

    def istestclass(self, obj: object, name: str) -> bool:
        return False


class AddedChecks(pytest.Collector):
    """What `add_checks` puts into a host's test module."""

    def __init__(self, *, added: Added, **node: Any) -> None:
        super().__init__(**node)
        self.added = added

    def collect(self) -> Iterable[pytest.Collector]:
        settings = vars(self.config.pluginmanager.get_plugin("rlconform-scope"))["settings"]
        self.stash[OWN_BACKEND] = self.added.backend.at_depth(thorough=settings.thorough)
        self.add_marker(pytest.mark.filterwarnings("default"))
        rules = set(self.added.rules or (rule.id for rule in bundled_rules()))
        families = []
        for name in map(str.lower, FAMILIES):
            nodeid = f"{self.nodeid}::{name}"
            families.append(Family.from_parent(self, name=name, path=self.path, nodeid=nodeid))
            families[-1].rules = rules
        if not (families := [family for family in families if family.collect()]):
            raise self.CollectError(f"no check fits {self.added.backend.name}")
        return families


class Conventions(pytest.Module):
    def collect(self) -> list[pytest.Item]:
        self.obj = _marked(importlib.import_module("rlconform_checks.conventions"))
        return [
            item for item in super().collect() if isinstance(item, pytest.Item) and choices_of(item)
        ]

    def istestfunction(self, obj: object, name: str) -> bool:
        return name.startswith("test_")

    def istestclass(self, obj: object, name: str) -> bool:
        return False


class Families(pytest.Directory):
    rules: set[str]
    settings: Settings

    def collect(self) -> Iterable[pytest.Collector]:
        named = self.settings.rules if "rule" in self.settings.typed else []
        is_meant = "env" in self.settings.typed or not named or any(map(is_env_rule, named))
        if self.settings.envs and is_meant:
            envs = EnvChecks.from_parent(self, path=self.path / "env")
            envs.settings = self.settings
            yield envs
        for name in FAMILIES:
            if any(RULES[id].family == name for id in self.rules):
                family = Family.from_parent(self, path=self.path / name.lower())
                family.rules = self.rules
                yield family
        if self.rules and self.settings.observes:
            yield Conventions.from_parent(self, path=self.path / "conventions")


def _selector(argument: str) -> re.Match[str] | None:
    """A host may have a real folder of our virtual one's name."""
    return None if Path(argument.partition("::")[0]).exists() else _SELECTOR.fullmatch(argument)


def _selects(selector: str, nodeid: str) -> bool:
    return nodeid == selector or nodeid.startswith(
        tuple(selector + end for end in ("/", "::", "["))
    )


class Suite:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.settings = settings
        for key in () if settings.envs else sorted(settings.typed.keys() & FOR_AN_ENV):
            raise UsageError(f"--rl-{key} is for an env of your own: name it with --rl-env")
        for env in settings.envs:
            plan_for(settings, env)  # a bad setting is bad usage, not an error of collection
        matches = {argument: _selector(argument) for argument in config.args}
        self.selectors = [match[1].rstrip("/") for match in matches.values() if match]
        typed = "-prlconform" in "".join(map(str, config.invocation_params.args))
        # Typed with no paths, the suite runs alone. From addopts, it joins the host's tests.
        alone = typed and config.args_source is not config.ArgsSource.ARGS
        self.host_paths = [] if alone else [path for path, match in matches.items() if not match]
        # Any other name may be one of the host's own rules, which are known once collected.
        bundled = [name for name in settings.rules if name.upper().partition("-")[0] in _BUNDLED]
        self.rules = _rule_ids(settings, bundled if self.host_paths else settings.rules)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, Any]:
        session.config.args[:] = self.host_paths
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            families = Families.from_parent(collector, path=collector.config.rootpath / "rlconform")
            families.rules, families.settings = self.rules, self.settings
            # A library's warning is no verdict, whatever the host makes of warnings.
            families.add_marker(pytest.mark.filterwarnings("default"))
            report.result.append(families)
        elif isinstance(collector, Family | EnvChecks) and report.passed and not report.result:
            report.result = list(collector.collect())  # --lf skips files that are not on disk
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        if config.getoption("newfirst", False):  # which sorts by the age of each item's file
            for item in items:
                item.path = config.rootpath if item.getparent(Families) else item.path
        if not self.selectors:
            return
        for selector in self.selectors:
            if not any(_selects(selector, item.nodeid) for item in items):
                raise pytest.UsageError(
                    f"no check matches {selector} with the backends and rules chosen"
                )
        items[:] = [
            item
            for item in items
            if not item.getparent(Families) or any(_selects(s, item.nodeid) for s in self.selectors)
        ]
