"""A tensorclass for any set of keys. Its name spells them, so any process can unpickle it."""

from functools import cache
from typing import Any

from tensordict import tensorclass

_PREFIX = "Record__"


@cache
def __getattr__(name: str) -> Any:
    if not name.startswith(_PREFIX):
        raise AttributeError(name)
    fields = dict.fromkeys(name.removeprefix(_PREFIX).split("__"), Any)
    return tensorclass(type(name, (), {"__annotations__": fields, "__module__": __name__}))


def record_from(data: Any) -> Any:
    return __getattr__(_PREFIX + "__".join(sorted(data.keys()))).from_tensordict(data)
