"""Send a user's factory to a new interpreter, wherever it was defined."""

import importlib.util
import pickle
import sys
from importlib.machinery import ModuleSpec
from typing import Any, Generic, TypeVar

import cloudpickle

Content = TypeVar("Content")


class _SendersFiles:
    """Finds the modules that the sender loaded by their path, as pytest may."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        file = self.files.get(name)
        if file is None and any(known.startswith(f"{name}.") for known in self.files):
            return ModuleSpec(name, None, is_package=True)
        return importlib.util.spec_from_file_location(name, file) if file else None


class Parcel(Generic[Content]):
    """Pickled only if it has to be, and unpickled only when opened."""

    def __init__(self, content: Content) -> None:
        self.content = content
        self.packed: tuple[dict[str, str], bytes] | None = None

    def pack(self) -> "Parcel[Content]":
        if self.packed is None:
            files = {
                name: getattr(m, "__dict__", {}).get("__file__") for name, m in sys.modules.items()
            }
            sources = {name: f for name, f in files.items() if f and "-packages" not in str(f)}
            self.packed = sources, cloudpickle.dumps(self.content)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {"packed": self.pack().packed}

    def open(self) -> Content:
        if not hasattr(self, "content") and self.packed:
            sys.meta_path.append(_SendersFiles(self.packed[0]))
            self.content = pickle.loads(self.packed[1])
        return self.content
