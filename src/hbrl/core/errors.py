"""Errors that reach a user as one sentence, with no traceback."""

from collections.abc import Iterable


class HbrlError(Exception):
    """Something that the user can put right."""

    status = 1
    """The exit status of a command that ends with this error."""


class InputError(HbrlError):
    """A bad argument, setting or file."""

    status = 2


class MissingError(HbrlError):
    """Something that must be installed first."""

    status = 2


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """Word the refusal of a name, with the valid ones beside it."""
    return f"unknown {kind} {name!r}; choose from {', '.join(choices)}"
