"""Nested, sparse and ragged data keep their keys, shapes and values through every layer."""

from .. import gather

gather(__name__)
