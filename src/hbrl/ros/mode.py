"""What the user has asked of the arbiter, as the supervisor publishes it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

UNUSED = -1
"""A learner's version in a decision that none of its offers had a part in."""


class Mode(NamedTuple):
    """The whole of it goes in each message, so the last one is enough."""

    paused: bool = False
    frozen: bool = False
    """Whether the learners' offers are passed over."""
    version: int = UNUSED
    """Counts the loaded policies."""
    part: Mapping[str, Any] = {}
    """The last loaded policy, whole, in the form of a learner's part."""
