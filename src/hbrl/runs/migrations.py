"""Bring what an earlier release stored up to today's format, in memory. No file is rewritten.

A migration is a function that edits a file's values in place, so that they mean today what they
meant when they were stored. A new key needs one only if its default would change an old run.
Each is listed under the format that it reads, and tests/test_stored.py holds them all to the
runs in tests/stored.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from hbrl.core.errors import InputError
from hbrl.runs.formats import FORMAT, check_format

Values = dict[str, Any]
Migrations = Mapping[int, Sequence[Callable[[Values], None]]]


def _from_scratch_without_a_policy(settings: Values) -> None:
    """Format 1 learned from nothing unless it was given a policy, and had no closing test."""
    if settings["task"] not in ("trails", "mux"):
        settings["from_scratch"] = settings["learn"] != "none" and not settings.get("policy")
        settings["test_episodes"] = 0


def _tables_from_nothing(settings: Values) -> None:
    """Format 1 learned tables by their values, and none from its rule, even with a policy."""
    if "behaviors" in settings:
        settings["behaviors"]["method"] = "values"
    if settings["task"] != "trails" and settings["learn"] in ("behaviors", "both", "coevolution"):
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
