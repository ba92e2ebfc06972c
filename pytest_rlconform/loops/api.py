"""The public names for checking a loop, all importable from `pytest_rlconform`."""

from ..probes import probe_env
from .audit import Audit, audit
from .mistake import Mistake

__all__ = ["Audit", "Mistake", "audit", "probe_env"]
