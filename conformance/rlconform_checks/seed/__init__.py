"""A seed decides the stream, in every execution mode and process."""

from .. import gather

gather(__name__)
