"""Errors that reach a user as one sentence, with no traceback."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

FEW_CHOICES, MOST_CHOICES = 5, 60
"""Past the first count a message offers the nearest spelling; past the second it stops listing."""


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
    valid = list(choices)
    near = get_close_matches(f"{name!s:.60}".lower(), valid, n=1)
    guess = f"did you mean {near[0]!r}? Or " if near and len(valid) > FEW_CHOICES else ""
    more = f" and {len(valid) - MOST_CHOICES} more" if len(valid) > MOST_CHOICES else ""
    listed = ", ".join(valid[:MOST_CHOICES])
    return f"unknown {kind} {name!r:.60}; {guess}choose from {listed}{more}"


def check_finite(results: Mapping[str, object], where: str = "") -> None:
    """Refuse results that hold an infinity or a NaN, which would mislead all that follows."""
    for name, value in results.items():
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(
                f"{where}{name} is {value}, and should be finite; check the task's reward and"
                " its constants"
            )
