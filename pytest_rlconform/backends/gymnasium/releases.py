"""All that differs between the supported releases of Gymnasium."""

from typing import Any, Literal

import gymnasium
import numpy
from packaging.version import Version

from ...core.outcomes import Unsupported

VERSIONS = {module.__name__: str(module.__version__) for module in (gymnasium, numpy)}
_BEFORE_1 = Version(gymnasium.__version__).release < (1,)

Autoreset = Literal["caller", "same-step", "next-step"]
DEFAULT_AUTORESET: Autoreset = "same-step" if _BEFORE_1 else "next-step"
FINAL_OBSERVATION = "final_observation" if _BEFORE_1 else "final_obs"
_MODES = {"caller": "Disabled", "same-step": "SameStep", "next-step": "NextStep"}


def autoreset_option(autoreset: Autoreset | None) -> dict[str, Any]:
    """None leaves the mode to the release. Before 1.1 there is no choice."""
    if autoreset and hasattr(gymnasium.vector, "AutoresetMode"):
        return {"autoreset_mode": gymnasium.vector.AutoresetMode(_MODES[autoreset])}
    if autoreset not in (None, DEFAULT_AUTORESET):
        raise Unsupported(f"gymnasium {gymnasium.__version__} resets in the {DEFAULT_AUTORESET}")
    return {}
