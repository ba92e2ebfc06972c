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
# Modes and partial resets came together, in 1.1.
_HAS_MODES = hasattr(gymnasium.vector, "AutoresetMode")
SHARES_TEXT = not _BEFORE_1
PlainWrapper = getattr(gymnasium.vector, "VectorEnvWrapper" if _BEFORE_1 else "VectorWrapper")


def autoreset_option(autoreset: Autoreset | None) -> dict[str, Any]:
    """None leaves the mode to the release. Before 1.1 there is no choice."""
    if autoreset and _HAS_MODES:
        return {"autoreset_mode": gymnasium.vector.AutoresetMode(_MODES[autoreset])}
    if autoreset not in (None, DEFAULT_AUTORESET):
        raise Unsupported(f"gymnasium {gymnasium.__version__} resets in the {DEFAULT_AUTORESET}")
    return {}


def declared_autoreset(metadata: dict[str, Any]) -> dict[str, str]:
    """Where it is missing, wrappers assume next-step."""
    if not _HAS_MODES:
        return {}
    mode = metadata.get("autoreset_mode", gymnasium.vector.AutoresetMode.NEXT_STEP)
    ours = {gymnasium.vector.AutoresetMode(theirs): name for name, theirs in _MODES.items()}
    return {"autoreset": ours.get(mode, repr(mode))}


def another_autoreset(autoreset: Autoreset | None) -> Autoreset | None:
    if not _HAS_MODES:
        return None
    return "caller" if autoreset == "same-step" else "same-step"


def mask_option(mask: Any) -> dict[str, Any]:
    if not _HAS_MODES:
        raise Unsupported(f"gymnasium {gymnasium.__version__} has no partial reset")
    return {"reset_mask": mask}
