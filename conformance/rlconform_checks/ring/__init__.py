"""A buffer keeps the newest rows, and its windows respect episodes and the write position."""

from .. import gather

gather(__name__)
