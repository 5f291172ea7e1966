"""Turn what a user gave, in files and on the command line, into settings that hold every value.

Nothing that a user says is dropped in silence. A value takes effect, or is overridden by a later
one, or is refused by name. One file may serve several runs, so its `hardware` and `launch` wait for
a run that reads them, and its options for a learner give way when another learner is chosen.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hbrl.core.errors import InputError
from hbrl.core.schema import Schema
from hbrl.runs.families import family_of, start_method, way_of_learning
from hbrl.runs.given import Given, Source, from_assignment, from_experiment, from_file, from_stored
from hbrl.runs.keys import Keys, UnknownKeyError, nested, without_superseded
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.starting import versioned, with_candidate, with_policy
from hbrl.tasks import load_task
from hbrl.tasks.files import is_file

__all__ = [
    "Given",
    "Source",
    "UnknownKeyError",
    "from_assignment",
    "from_experiment",
    "from_file",
    "from_stored",
    "read_settings",
    "resolve",
]


def resolve(given: Iterable[Given], in_twin: bool = False) -> Settings:
    """Check what was given, a later value overriding an earlier one, and fill in the rest.

    With `in_twin` the run is a training, which has no `launch`.
    """
    given = with_candidate(with_policy([versioned(each) for each in given]))
    last = {each.key: each for each in given}
    task = last.get("task", Given("task", None, given[0].where if given else ""))
    family_of(task.value, task.where)
    where = last["learn"].where if "learn" in last else ""
    family, learn = way_of_learning({key: each.value for key, each in last.items()}, where)
    schema = family.trainings[learn].Settings
    constants = family.constants(task.value)
    shared: dict[str, type[Schema]] = {"constants": type(constants), "launch": Launch}
    shared["hardware"] = schema.hardware_schema(task.value)
    try:
        given = without_superseded(given, family, learn, shared)
        keys = Keys.of(schema, shared, given)
        placed = [(keys.path(each.key), each) for each in keys.opened(given)]
        values: dict[str, Any] = nested(placed) | {"learn": learn}
        values["constants"] = constants.model_dump() | values.get("constants", {})
        if in_twin:
            Launch.read(values.pop("launch", {}), "launch.")
        if values.get("launch", {}).get("backend") == "hardware":
            values.setdefault("hardware", {})
        idle: dict[str, str] = {}
        for name in sorted(keys.sections.keys() - {"launch"} - ({"hardware"} - values.keys())):
            section = keys.sections[name].read(values.get(name, {}), f"{name}.")
            values[name] = section.model_dump()
            idle |= {f"{name}.{k}": f"{name}.{v}" for k, v in section.without_effect().items()}
        settings = schema.read(values)
        _check_effect(placed, idle | settings.without_effect(), settings, in_twin)
        _check_applied(dict(placed), settings)
        start_method(settings)
    except InputError as error:
        error.args = (_origin(str(error), given) + str(error),)
        raise
    return settings


def read_settings(path: Path) -> Settings:
    """Read a whole run's settings from one file."""
    return resolve(from_file(path))


def _check_effect(
    placed: Sequence[tuple[str, Given]], idle: Mapping[str, str], settings: Settings, in_twin: bool
) -> None:
    """Refuse a value that would change nothing.

    Args:
        placed: All that was given, in order, each with its setting's full name.
        idle: For each setting or section that has no effect, the setting that is the cause.
        settings: What it all came to.
        in_twin: Whether the run is a training.
    """
    last = dict(placed)
    for path, each in last.items():
        section, typed = path.partition(".")[0], each.source is Source.TYPED
        if typed and path == "format":
            raise InputError("format: is a stored file's version, and no setting")
        if typed and in_twin and section == "launch":
            if (path, each.value) == ("launch.backend", "twin"):
                continue
            raise InputError(f"{each.key}: is for `hbrl up`; training runs in the twin alone")
        cause = idle.get(section, idle.get(path))
        if cause is None or each.source is Source.STORED:
            continue
        overridden = cause in last and last[cause].where != each.where
        if typed or not (overridden or section in ("hardware", "launch")):
            values = settings.model_dump(mode="json")
            values["launch"] = values["launch"] or {"backend": "twin"}
            home, _, name = cause.rpartition(".")
            value = json.dumps((values[home] if home else values)[name]).strip('"')
            raise UnknownKeyError.of(each.key, f"has no effect when {name} is {value}")


def _check_applied(last: Mapping[str, Given], settings: Settings) -> None:
    """Refuse a constant that a user's own functions leave out, unless a stored run has it."""
    if is_file(settings.task):
        task = load_task(settings.task).configured(settings.constants)
        for key, cause in task.ignored_constants().items():
            given = last.get(f"constants.{key}")
            if not (given and given.where and given.source is Source.STORED):
                raise InputError(f"constants.{key}: {cause}")


def _origin(message: str, given: Sequence[Given]) -> str:
    """Find where the key that a message starts with was last given."""
    path = re.split(r"[:\[]", message, maxsplit=1)[0]
    names = {path, *path.split(".")[1:2]}
    for each in given[::-1]:
        inside = each.value if isinstance(each.value, dict) else ()
        if not names.isdisjoint([each.key, each.key.partition(".")[2], *inside]):
            return each.where
    sources = list({each.where for each in given if each.where})
    return sources[0] if len(sources) == 1 else ""
