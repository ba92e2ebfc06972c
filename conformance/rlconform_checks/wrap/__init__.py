"""Stateful wrappers count, normalise and stack the true stream."""
