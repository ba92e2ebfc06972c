"""What the user named: how to load it, and how a replay script does the same."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium

from ..errors import UsageError, unknown
from .source import literal

_FORMS = "RegisteredId, module:RegisteredId, module:factory or file.py:factory"


def _import_name(path: Path) -> tuple[Path, str]:
    """The folder to import a file from, and its name from there."""
    root, name = path.parent, path.stem
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, name = root.parent, f"{root.name}.{name}"
    return root, name.removesuffix(".__init__")


def _import_file(path: Path) -> ModuleType:
    """As a script would see it, with its folder on the path, but under a name that can pickle."""
    if not path.is_file():
        raise UsageError(f"there is no file {path}")
    root, name = _import_name(path)
    sys.path[:0] = [str(folder) for folder in (root, path.parent) if str(folder) not in sys.path]
    if root != path.parent:
        return importlib.import_module(name)
    if name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path):
        name = f"_{name}_of_user"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def resolve(text: str, folder: Path) -> tuple[ModuleType | None, Any]:
    """The module that `text` names, and the attribute, if it has that."""
    place, _, name = text.rpartition(":")
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    if not place:
        return None, None
    if place.endswith(".py"):
        module = _import_file((folder / Path(place).expanduser()).resolve())
    else:
        module = importlib.import_module(place)
    try:
        return module, attrgetter(name)(module)
    except AttributeError:
        return module, None


@dataclass
class Target:
    """Travels to other processes, before loading or after."""

    given: str | Callable[..., Any]
    folder: Path = field(default_factory=Path.cwd)
    arguments: Mapping[str, Any] = field(default_factory=dict)
    spec: Any = None  # an id may be registered in the caller's process alone
    title: str = ""  # in reports, if not as given

    def __post_init__(self) -> None:
        if isinstance(self.given, str):
            self.given = self.given.strip()
            if not self.given or self.given.endswith((".py", ":")) or self.given[0] == ":":
                raise UsageError(f"the env {self.given!r} must be named as {_FORMS}")
            self.spec = gymnasium.registry.get(self.given)

    @property
    def name(self) -> str:
        if isinstance(self.given, str):
            return self.title or self.given
        named = getattr(self.given, "func", self.given)
        return str(getattr(named, "__qualname__", type(named).__qualname__))

    def load(self) -> Any:
        """The factory, or the spec of a registered id."""
        if not isinstance(self.given, str):
            return self.given
        module, found = resolve(self.given, self.folder)
        name = self.given.rpartition(":")[2]
        if found is not None:
            if not callable(found) or (hasattr(found, "reset") and not inspect.isclass(found)):
                raise UsageError(f"{self.given} is not a function or class that makes an env")
            return found
        if self.spec or name in gymnasium.registry:
            return self.spec or gymnasium.registry[name]
        own = [key for key, value in vars(module).items() if callable(value)] if module else []
        hint = "an id that a package registers is named as module:RegisteredId"
        raise unknown("env", name, [*own, *gymnasium.registry], f"{_FORMS}; {hint}")

    def build(self, **more: Any) -> Any:
        maker, arguments = self.load(), {**self.arguments, **more}
        if callable(maker):
            return maker(**arguments)
        if maker.entry_point is None:
            return gymnasium.make_vec(maker, **arguments)
        # Its checker would raise at the first fault, and hide the others.
        return gymnasium.make(maker, **{"disable_env_checker": True, **arguments})

    def accepts(self, argument: str) -> bool:
        maker = self.load()
        return not callable(maker) or argument in inspect.signature(maker).parameters

    def source(self, **more: Any) -> list[str]:
        """Lines that define `make`."""
        maker, arguments = self.load(), {**self.arguments, **more}
        lines = [f"sys.path.insert(0, {str(self.folder)!r})"]
        place, _, name = self.given.rpartition(":") if isinstance(self.given, str) else ("", "", "")
        if not name and "<" not in self.name and getattr(maker, "__module__", "") != "__main__":
            module = sys.modules.get(getattr(maker, "__module__", ""))
            if module and getattr(module, self.name, None) is maker:
                place, name = getattr(module, "__file__", None) or "", self.name
        if place.endswith(".py"):
            lines += _file_source((self.folder / Path(place).expanduser()).resolve())
        elif place:
            lines.append(f"module = importlib.import_module({place!r})")
        if callable(maker) and place:
            factory = f"module.{name}"
        elif callable(maker):
            lines += [f"sys.path += {sys.path!r}"]
            factory = literal(maker)
        else:
            built_in = place or str(maker.entry_point).startswith("gymnasium.")
            factory = f"gymnasium.make{'_vec' * (maker.entry_point is None)}"
            arguments = {"id": name if built_in else maker, **arguments}
            arguments |= {"disable_env_checker": True} if maker.entry_point else {}
        given = f", **{literal(arguments)}" if arguments else ""
        return [
            *lines,
            f"make = functools.partial({factory}{given})" if given else f"make = {factory}",
        ]


def _file_source(path: Path) -> list[str]:
    root, name = _import_name(path)
    folders = list(dict.fromkeys(map(str, (root, path.parent))))
    return [f"sys.path[:0] = {folders!r}", f"module = importlib.import_module({name!r})"]
