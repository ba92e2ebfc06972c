"""Correct and faulty environments.

Every public class in these modules is an env that takes no arguments. It is correct unless its
own ``__dict__`` has ``fault``, in which case its base class is its repaired twin.
"""


def fault(kind, basis):
    """Label an env with its kind of fault, and whether that breaks a contract or a convention."""

    def label(cls):
        cls.fault = (kind, basis)
        return cls

    return label
