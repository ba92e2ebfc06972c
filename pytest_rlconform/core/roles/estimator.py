"""What turns stored steps into learning targets."""

from typing import Protocol


class Estimator(Protocol): ...
