"""The routes to another container that need only the standard library."""

import pickle
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

from ..core.roles.container import Route

STANDARD_ROUTES: dict[Route, Callable[[Any, Path], Any]] = {
    Route.DEEPCOPY: lambda data, _: deepcopy(data),
    Route.PICKLE: lambda data, _: pickle.loads(pickle.dumps(data)),
}
