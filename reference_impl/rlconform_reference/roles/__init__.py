"""The reference in the suite's roles: for each, its variants and what translates for them."""

from collections.abc import Callable
from typing import Any

# Gives the class to use in the place of a standard one: itself, or a subclass under test.
Part = Callable[[type], Any]
