"""A seed decides the stream, in every execution mode and process."""
