"""The settings that a launch takes from the scope of a launch file that includes it.

Nobody passed these to hbrl, so a name such as `timeout` may have been declared for something else.
One that names no setting is left alone, and none may make real robots less safe.
"""

import re
import sys
from collections.abc import Mapping, Sequence

from hbrl.core.errors import InputError
from hbrl.ros.arguments import arguments_of
from hbrl.runs.resolving import Given, UnknownKeyError, resolve
from hbrl.runs.settings import Settings

INHERITED = "the including launch file's "
LIMITS = re.compile(r"max_\w+|jog_\w+|\w*timeout")
"""The settings that are the safer, the lower they are."""
SAFEGUARDS = ("emergency_stop", "shadow", "careful")
"""The settings that are safer on than off."""


def resolve_inheriting(
    name: str, given: Sequence[Given], inherited: dict[str, Given], shared: Sequence[Given]
) -> Settings:
    """Resolve a launch's settings, of which some come from an including file's scope.

    Args:
        name: The launch's name.
        given: All its values, in order.
        inherited: Those of them that were only in scope, by name. The ones that this run has no
            use for are taken out of it.
        shared: Those that a parameter file sets for all nodes, and that may be for other programs.
    """
    while True:
        try:
            settings = resolve(given)
            break
        except UnknownKeyError as error:  # only `resolve` knows which keys this run reads
            foreign = next((x for x in shared if x.key == error.key and x in given), None)
            if foreign:
                words = f"{foreign.where}{foreign.key}, which is no setting of this run"
                print(f"hbrl: passing over {words}", file=sys.stderr)
            elif (foreign := inherited.pop(error.key, None)) is None:
                raise
            given = [each for each in given if each is not foreign]
    _check_safe(name, _of_real_robots(settings), given, inherited, shared)
    return settings


def _check_safe(
    name: str,
    values: Mapping[str, object],
    given: Sequence[Given],
    inherited: Mapping[str, Given],
    shared: Sequence[Given],
) -> None:
    """Refuse what was only in scope, or under a wildcard, if it loosens real robots' `values`."""
    for key, each in inherited.items():
        declared = key in arguments_of(name)
        if key in values and (fault := _less_safe(each, values[key], given, declared)):
            raise InputError(f"{INHERITED}{fault}, pass it as an argument of the include")
    for each in shared:
        used = each in given and each.key in values
        if used and (fault := _less_safe(each, values[each.key], given, declared=True)):
            raise InputError(f"{each.where}{fault}, set it under one of hbrl's nodes")


def with_advice(error: InputError, inherited: Mapping[str, Given]) -> InputError:
    """Say how to keep a name from hbrl, if the error is about one that was only in scope."""
    message = str(error).removeprefix(INHERITED)
    subject = message.partition(": ")[0]
    if "config" in inherited and subject in inherited["config"].value.split(","):
        subject, message = "config", f"config: {message}"
    elif not str(error).startswith(INHERITED):
        return error
    for key in inherited.keys() & re.split(r"[.\[]", subject):
        return InputError(
            f"{INHERITED}{message}. If that file means something else by {key}, give the include"
            f" an empty {key}"
        )
    return error


def _less_safe(one: Given, value: object, given: Sequence[Given], declared: bool) -> str:
    """Begin a refusal if a value may make real robots less safe than they would be without it.

    Args:
        one: What may have been meant for another program.
        value: What its setting has come to.
        given: All that was given.
        declared: Whether only limits and safeguards count. By `launch`'s convention, the arguments
            that `--show-args` lists are inherited.
    """
    key = one.key
    if value if key in SAFEGUARDS else declared and not LIMITS.fullmatch(key):
        return ""
    before = _of_real_robots(resolve([each for each in given if each is not one]))[key]
    if isinstance(value, float) and isinstance(before, float) and LIMITS.fullmatch(key):
        before = min(before, value)
    if value == before:
        return ""
    return f"{key}: would change {before!s:.40} to {value!s:.40} on real robots; to do so"


def _of_real_robots(settings: Settings) -> dict[str, object]:
    """Return the settings that bear on how real robots move, which in simulation are none."""
    if not (settings.launch and settings.on_hardware):
        return {}
    modes = {"shadow": settings.launch.shadow, "careful": getattr(settings, "is_careful", True)}
    return settings.constants | dict(settings.wiring()) | modes
