"""Stepping a vector env: what goes in reaches the env, and what comes out reaches the caller."""

from .. import gather

gather(__name__)
