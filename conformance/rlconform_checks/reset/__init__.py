"""Resets restart what was asked for, and nothing else."""

from .. import gather

gather(__name__)
