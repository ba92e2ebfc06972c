"""A stateful layer over envs."""

from typing import Protocol


class Wrapper(Protocol): ...
