"""Wrappers as users write them. A faulty one names the rule and signature that must catch it."""

from functools import partial


def wrapper(fault=None, /, needs=None, **options):
    """`needs` holds the keywords that the class must be given, and the rest are `add_checks`'."""

    def declare(cls):
        cls.declared = (fault, partial(cls, **needs) if needs else cls, options)
        return cls

    return declare


def members(module):
    """By name: the fault, the subject and its options."""
    classes = (cls for cls in vars(module).values() if isinstance(cls, type))
    return {cls.__name__: cls.declared for cls in classes if "declared" in vars(cls)}
