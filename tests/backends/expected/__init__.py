"""The outcome of every check on today's releases, without a GPU.

To record them again, and redraw the README's matrix:
python -m tests.backends.expected [BACKEND ...]
"""

from pathlib import Path

_FOLDER = Path(__file__).parent


def read_expected(backend):
    rows = (line.split("\t") for line in (_FOLDER / f"{backend}.tsv").read_text().splitlines())
    return {
        (rule, backend, variant): (outcome, "".join(signature))
        for rule, variant, outcome, *signature in rows
    }


def write_expected(backend, verdicts):
    lines = (
        "\t".join([rule, variant, *verdict]).rstrip()
        for (rule, _, variant), verdict in verdicts.items()
    )
    (_FOLDER / f"{backend}.tsv").write_text("\n".join(lines) + "\n")
