"""Shared memory: what one party holds does not change when another acts."""

from .. import gather

gather(__name__)
