"""A saved buffer comes back whole, and goes on as it would have."""

from .. import gather

gather(__name__)
