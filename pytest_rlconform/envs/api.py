"""The public names for certifying an env, all importable from `pytest_rlconform`."""

from ..errors import UsageError
from .certificate import Certificate
from .certify import certify
from .minutes import Finding
from .plan import Waiver

__all__ = ["Certificate", "Finding", "UsageError", "Waiver", "certify"]
