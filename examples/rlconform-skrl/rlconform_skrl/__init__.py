"""skrl as a backend: `pytest -p rlconform --rl-backend skrl`."""

from importlib.metadata import version

from pytest_rlconform import Backend

from . import memory, vector_env

BACKEND = Backend("skrl", [*vector_env.VARIANTS, *memory.VARIANTS], {"skrl": version("skrl")})
