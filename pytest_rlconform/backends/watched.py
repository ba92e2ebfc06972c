"""How an adapter shows a check the very objects that pass between it and the library."""

from typing import Any

from ..core.roles.envs import Watch


def _unwatched(kind: str, value: Any) -> None:
    pass


class Watched:
    watch: Watch = staticmethod(_unwatched)

    @property
    def is_watched(self) -> bool:
        return self.watch is not _unwatched

    def given(self, argument: Any) -> Any:
        self.watch("argument", argument)
        return argument

    def returned(self, observation: Any, *results: Any) -> None:
        self.watch("observation", observation)
        self.watch("result", results)
