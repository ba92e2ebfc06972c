"""The four numbers with which a probe observation says where it came from."""

from __future__ import annotations

from typing import NamedTuple

# A prime below 2**20, so a digest survives a cast to float32.
_MODULUS = 1_048_573


class Stamp(NamedTuple):
    env: int
    episode: int
    step: int
    digest: int  # of the episode's actions so far; never zero, so blank memory is no stamp

    @staticmethod
    def first(env: int, episode: int) -> Stamp:
        return Stamp(env, episode, 0, (env * 52_361 + episode * 9_973 + 4_099) % _MODULUS + 1)

    def with_noise(self, draw: int) -> Stamp:
        """The digest is then the draw alone, so two random streams can be compared."""
        return self._replace(digest=draw % _MODULUS + 1)

    def after(self, action_sum: int) -> Stamp:
        digest = (self.digest * 257 + action_sum) % _MODULUS + 1
        return Stamp(self.env, self.episode, self.step + 1, digest)

    @property
    def tag(self) -> int:
        """One number for the whole stamp: the probe's info, and the seed of derived values."""
        return (self.digest + self.env * 311 + self.episode * 7_207 + self.step * 53) % _MODULUS + 1

    def __str__(self) -> str:
        return f"env {self.env}, episode {self.episode}, step {self.step}"
