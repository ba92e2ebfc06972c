"""Users' text, made safe to show."""

import textwrap


def printable(text: str) -> str:
    """A message must not be able to steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def wrapped(text: str, lead: str, indent: str | None = None) -> str:
    """Names and paths stay whole. Later lines are indented as far as `lead` is long."""
    return textwrap.fill(
        printable(text),
        100,
        initial_indent=lead,
        subsequent_indent=" " * len(lead) if indent is None else indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
