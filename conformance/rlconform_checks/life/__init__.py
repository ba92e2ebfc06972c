"""Bad calls, failing workers and closing end promptly, and leave nothing behind."""

from .. import gather

gather(__name__)
