"""The probe's arithmetic on whole columns. A `Stamp` here holds an array in each field."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.actions import weighted_sum
from ..core.forms import LIMIT
from ..core.probe import VARIED, Probe
from ..core.rows import Array
from ..core.stamp import Stamp
from ..errors import UsageError
from .probe import BAND, DICT, SIDE

_LENGTH, _TERMINATED, _TRUNCATED = map(np.array, zip(*VARIED, strict=True))
NOT_THE_PROBE = "Run the loop on probe_env(), without wrappers that change its observations."


class Script(NamedTuple):
    """Of each row's episode: its length, and the flags of its last step."""

    length: Array
    terminated: Array
    truncated: Array


def script_of(stamps: Any) -> Script:
    which = Probe().place_in_script(stamps)
    return Script(_LENGTH[which], _TERMINATED[which], _TRUNCATED[which])


def action_sums(actions: Array) -> Array:
    return np.asarray(weighted_sum(actions.astype(np.float32).T, np.int64))


def at(stamps: Any, index: Any) -> Any:
    return Stamp(*(field[index] for field in stamps))


def same_step(one: Any, other: Any, *, later: int = 0) -> Array:
    """Whether `other` is the same episode's observation, so many steps later."""
    episode = (one.env == other.env) & (one.episode == other.episode)
    return np.asarray(episode & (one.step + later == other.step))


class Observations(NamedTuple):
    shape: tuple[int, ...]  # the leading one
    stamps: Any
    blank: Array
    garbled: Array


def _of_images(images: Array) -> tuple[tuple[int, ...], Array, Array]:
    channels_last = images if images.shape[-1] == 3 else np.moveaxis(images, -3, -1)
    # One pixel of each band at each edge: a whole image would cost a thousand times as much.
    left, right = channels_last[..., ::BAND, 0, 0], channels_last[..., BAND - 1 :: BAND, -1, -1]
    whole = (left == right).all(-1).ravel()
    bands = left.reshape(-1, 16)
    if bands.dtype.kind == "f":
        bands = np.nan_to_num(bands)
        bands = np.rint(bands.astype(np.float32) * 255) if bands.max(initial=0) <= 1 else bands
    return images.shape[:-3], np.ascontiguousarray(bands, np.uint8).view("<u4"), whole


def decode(leaves: Mapping[str, Array], name: str) -> Observations:
    anchor = next(iter(leaves.values()))
    whole: Any = True
    if anchor.shape[-3:] in ((SIDE, SIDE, 3), (3, SIDE, SIDE)):
        shape, fields, whole = _of_images(anchor)
    elif anchor.shape[-1:] == (4,):
        shape, fields = anchor.shape[:-1], anchor.reshape(-1, 4)
    else:
        raise UsageError(
            f"{name} has shape {anchor.shape}, but a probe's ends in (4,), or is an image of "
            f"({SIDE}, {SIDE}, 3). {NOT_THE_PROBE}"
        )
    if fields.dtype.itemsize < 4 and anchor.ndim == len(shape) + 1:
        raise UsageError(f"{name} is {fields.dtype}, too narrow for a probe's; store it as float32")
    with np.errstate(invalid="ignore"):
        integers = np.ascontiguousarray(fields.T).astype(np.int64)
    whole = whole & ((integers == fields.T) & (integers >= 0) & (integers < LIMIT)).all(0)
    stamps: Any = Stamp(*(integers * whole))
    blank = whole & ~integers.any(0)
    first: Any = Stamp.first(stamps.env, stamps.episode)
    whole &= np.where(stamps.step == 0, stamps.digest == first.digest, stamps.digest > 0)
    for key in leaves.keys() - {"", DICT.anchor}:
        due = DICT.example[key] + (stamps.tag - Stamp.first(0, 0).tag)[:, None]
        if leaves[key].shape != (*shape, *due.shape[1:]):
            raise UsageError(
                f"{name}[{key!r}] has shape {leaves[key].shape}, beside {anchor.shape}"
            )
        whole &= (leaves[key].reshape(due.shape) == due).all(1)
    return Observations(shape, stamps, blank, ~whole & ~blank)
