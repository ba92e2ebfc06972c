"""The spaces that vector envs are tried with, beyond those that every role gets."""

from pytest_rlconform.core.forms import Form, Leaf


def bare(name: str, leaf: Leaf) -> Form:
    return Form(name, {"": leaf})


def beside_a_stamp(name: str, leaves: dict[str, Leaf]) -> Form:
    return Form(name, {"stamp": Leaf(), **leaves})


def of_dtype(dtype: str) -> Form:
    return bare(dtype, Leaf(shape=(128,), dtype=dtype, extreme=True))


TEXT_IN_DICT = beside_a_stamp("text-in-dict", {"name": Leaf("text", (), "object")})
RANK_2 = Form(
    "rank-2",
    {
        "stamp": Leaf("multi-discrete", (2, 2), "int64"),
        "switches": Leaf("multi-binary", (2, 3), "int8"),
    },
)
GYMNASIUM_FORMS = (
    bare("discrete-start", Leaf("discrete", (), "int64", start=-7)),
    bare("multi-discrete-start", Leaf("multi-discrete", (4,), "int32", start=-7)),
    beside_a_stamp("discrete-int32", {"count": Leaf("discrete", (), "int32")}),
    TEXT_IN_DICT,
    Form("tuple-in-dict", {"stamp": Leaf(), "pair.0": Leaf(), "pair.1": Leaf()}, "pair"),
    Form("dict-in-tuple", {"0.stamp": Leaf(), "0.other": Leaf(), "1": Leaf()}, ""),
    bare("sequence", Leaf("sequence", (), "object")),
    bare("stacked-sequence", Leaf("stacked-sequence", (), "object")),
    bare("one-of", Leaf("one-of", (), "object")),
    bare("graph", Leaf("graph", (), "object")),
)
UNEVEN = bare("uneven", Leaf("uneven", (), "object"))
GYMNASIUM_ACTIONS = {
    "discrete-start": Leaf("discrete", (), "int64", start=-7),
    "multi-discrete-2x2": Leaf("multi-discrete", (2, 2), "int64"),
    "multi-binary-2x4": Leaf("multi-binary", (2, 4), "int8"),
    "text": Leaf("text", (), "int64"),
    "dict": Leaf("dict", (3,), "int64"),
    "tuple": Leaf("tuple", (3,), "int64"),
}
