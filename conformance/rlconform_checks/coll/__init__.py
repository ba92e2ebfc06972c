"""Collectors deliver every step once, whole and in order."""

from .. import gather

gather(__name__)
