"""Values, dtypes and shapes come out of a buffer as they went in."""

from pytest_rlconform.core.actions import ACTION_SPACES
from pytest_rlconform.core.forms import SPACES, Form, Leaf
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.probe import LONG
from pytest_rlconform.core.roles.replay import Offers
from pytest_rlconform.core.rules import rule

from ..support.replays import Make, basic, named, storing
from ..support.tracker import EVERY_COLUMN, Tracker

DTYPES = ("bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64")
SHAPES = {"scalar": (), "one": (1,), "lanes": (3,), "one-by-one": (1, 1), "matrix": (3, 2)}
_NEEDS = {"text": Offers.TEXT, "dict": Offers.DICTS}


def round_trip(make: Make, form: Form, action: Leaf) -> None:
    tracker = Tracker(make, 5, script=LONG, columns=EVERY_COLUMN, form=form, action=action)
    tracker.add()
    tracker.judge()


@rule("DATA-2")
@storing()
@parametrize("dtype", DTYPES)
def test_buffer_keeps_each_dtype(rl_make_buffer: Make, dtype: str) -> None:
    """A buffer returns values exactly as stored, apart from casts that it declares.

    The values span their dtype, so a detour through a narrower one shows.
    """
    leaf = Leaf(shape=(2,), dtype=dtype)
    round_trip(rl_make_buffer, Form(dtype, {"": leaf}), leaf)


@rule("DATA-2", case="space")
@storing()
@parametrize(
    "form",
    [
        param(form, id=form.name, marks=[needs(_NEEDS[form.name])] if form.name in _NEEDS else [])
        for form in SPACES
        if form.name not in ("box", "matrix", "tuple")
    ],
)
def test_buffer_keeps_each_space(rl_make_buffer: Make, form: Form) -> None:
    round_trip(rl_make_buffer, form, ACTION_SPACES.get(form.name, ACTION_SPACES["box-2"]))


@rule("DATA-4", case="buffer")
@storing()
@named("shape", SHAPES)
def test_buffer_keeps_each_shape(rl_make_buffer: Make, shape: tuple[int, ...]) -> None:
    """Scalar, vector and matrix shapes round-trip, including batches of one."""
    # A box of no dimensions is no space that every library takes.
    leaf = Leaf(shape=shape) if shape else ACTION_SPACES["discrete"]
    round_trip(rl_make_buffer, Form("shaped", {"": leaf}), leaf)


@rule("DATA-4", case="buffer-batch-of-one")
@basic()
@parametrize("call", ["extend", "sample"])
def test_buffer_takes_batches_of_one(rl_make_buffer: Make, call: str) -> None:
    tracker = Tracker(rl_make_buffer, 4 * (call == "sample"), script=LONG)
    for _ in range(4):
        if call == "extend":
            tracker.extend(1)
        else:
            tracker.draw(1)
    tracker.judge()
