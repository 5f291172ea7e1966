"""The version that every stored file carries, and the migrations from earlier ones.

A migration is a function that edits a file's values in memory, so that they mean today what they
meant when they were stored. A new key needs one only if its default would change an old run.
Each is listed under the format that it reads, and tests/test_stored.py holds them all to the
runs in tests/stored.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from hbrl.core.errors import InputError
from hbrl.registry import gathered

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


Values = dict[str, Any]
Migrations = Mapping[int, Sequence[Callable[[Values], None]]]


def _from_scratch_without_a_policy(settings: Values) -> None:
    """Format 1 learned from nothing unless it was given a policy, and had no closing test."""
    if settings["task"] not in gathered("families"):
        settings["from_scratch"] = settings["learn"] != "none" and not settings.get("policy")
        settings["test_episodes"] = 0


def _tables_from_nothing(settings: Values) -> None:
    """Format 1 learned tables by their values, and none from its rule, even with a policy."""
    if "behaviors" in settings:
        settings["behaviors"]["method"] = "values"
    has_tables = settings["learn"] in ("behaviors", "both", "coevolution")
    if has_tables and settings["task"] not in gathered("families"):
        settings["from_scratch"] = True


SETTINGS: Migrations = {
    1: [_from_scratch_without_a_policy, _tables_from_nothing],
}
"""For the whole settings of a run: in its settings.yaml, in a set's runs.json or in a bag."""

POLICY: Migrations = {
    1: [],
}
"""For a policy, by itself or inside settings. One that was typed by hand may lack any key."""

CHECKPOINT: Migrations = {
    1: [],
}
"""For a checkpoint, whose `state` is what `Training.state` returned."""


def migrated(values: Mapping[str, Any], migrations: Migrations, where: str) -> Values:
    """Check the format of a stored file, and return its values in today's.

    Args:
        values: The file's keys, `format` among them. They are left as they are.
        migrations: `SETTINGS`, `POLICY` or `CHECKPOINT`.
        where: The words that an error starts with.
    """
    check_format(values, where)
    if values["format"] == FORMAT:
        return dict(values)
    found = deepcopy(dict(values))
    for version in range(int(values["format"]), FORMAT):
        for migrate in migrations[version]:
            try:
                migrate(found)
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                raise InputError(f"{where}is not as format {version} has it: {error}") from None
    return found | {"format": FORMAT}
