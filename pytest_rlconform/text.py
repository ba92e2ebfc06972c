"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """A message must not be able to steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
