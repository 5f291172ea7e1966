"""The version that every stored file carries."""

from collections.abc import Mapping
from typing import Any

from hbrl.core.errors import InputError

FORMAT = 2
"""What this release writes. It reads every earlier one too, through `migrations`."""
WRITTEN = "# A run's settings, as hbrl wrote them.\n"
"""The first line of settings that must have their version. Typed ones need none."""


def check_format(values: Mapping[str, Any], where: str) -> None:
    """Refuse a file that this release cannot read, before any of its other keys are judged."""
    version = values.get("format")
    if version is None:
        raise InputError(
            f"{where}format: is missing; the file is cut off, or needs 'format: {FORMAT}'"
        )
    if isinstance(version, int | float) and version > FORMAT:
        raise InputError(
            f"{where}format: {version} is newer than this hbrl reads ({FORMAT}); upgrade hbrl"
        )
    if version not in range(1, FORMAT + 1) or version is True:
        raise InputError(f"{where}format: should be {FORMAT}, not {version!r:.60}")


def ending_in_format(body: str) -> str:
    """End a YAML file with its version, without which it is known to be cut off."""
    return f"{body}format: {FORMAT}  # last, so that a file that is cut off is noticed\n"
