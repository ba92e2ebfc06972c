"""Prioritised sampling follows the priorities, and its weights follow the sampling."""

from .. import gather

gather(__name__)
