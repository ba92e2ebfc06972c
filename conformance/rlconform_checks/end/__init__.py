"""Episode ends: the last observation and both end flags reach the caller and the buffer."""

from .. import gather

gather(__name__)
