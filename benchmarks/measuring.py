"""Timers, and Markdown tables that print as they fill."""

import statistics
import time


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - started, result


def medians(repeats, *functions):
    """In seconds. The functions take turns, so that a busy spell slows each alike."""
    rounds = [[timed(function)[0] for function in functions] for _ in range(repeats)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def yardstick():
    """Milliseconds for a fixed piece of Python: how fast the machine is just now."""
    (seconds,) = medians(9, lambda: sum(i * i for i in range(1_000_000)))
    return round(1000 * seconds)


def row(*cells):
    shown = (f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(map(str, shown)), "|", flush=True)


def headings(*names):
    row(*names)
    print("|---" * len(names) + "|")
