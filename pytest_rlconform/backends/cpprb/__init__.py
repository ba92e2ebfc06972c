"""cpprb."""
