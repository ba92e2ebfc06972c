"""Stateful wrappers count, normalise and stack the true stream."""

from .. import gather

gather(__name__)
