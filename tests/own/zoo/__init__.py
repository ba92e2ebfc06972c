"""Wrappers as users write them. A faulty one names the rule and signature that must catch it."""

from functools import partial
from importlib import import_module


def wrapper(fault=None, /, needs=None, **options):
    """`needs` holds the keywords that the class must be given, and the rest are `add_checks`'."""

    def declare(cls):
        cls.declared = (fault, partial(cls, **needs) if needs else cls, options)
        return cls

    return declare


def members(files):
    """By file and name: the fault, the subject and its options."""
    return {
        f"{file}.{name}": value.declared
        for file in files
        for name, value in vars(import_module(f".{file}", __name__)).items()
        if isinstance(value, type) and "declared" in vars(value)
    }
