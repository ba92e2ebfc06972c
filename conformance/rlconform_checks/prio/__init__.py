"""Prioritised sampling follows the priorities, and its weights follow the sampling."""
