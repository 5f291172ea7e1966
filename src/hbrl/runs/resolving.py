"""Turn what a user gave, in files and on the command line, into settings that hold every value."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hbrl.core.errors import InputError, unknown
from hbrl.core.home import at_home
from hbrl.core.schema import Schema
from hbrl.core.share import share_folder
from hbrl.runs.families import Family, family_of, parse_policy, read_policy, start_training
from hbrl.runs.formats import FORMAT, WRITTEN, check_format
from hbrl.runs.hardware import hardware_for
from hbrl.runs.migrations import SETTINGS, migrated
from hbrl.runs.named_files import identified
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.yaml_file import parse, read_mapping
from hbrl.tasks.files import identify, is_file, same_task


class Given(NamedTuple):
    """One value, and the words that tell its user where they wrote it."""

    key: str
    """`seed`, `constants.goal`, or just `goal` where only one section has it."""
    value: Any
    where: str = ""


class UnknownKeyError(InputError):
    """A key that names no setting of the run. It is kept as `key`."""

    key = ""


def from_file(path: Path) -> list[Given]:
    """Read a settings file. A policy, a task's file or a floor that it names is found beside it."""
    values = read_mapping(path)
    written = path.is_file() and WRITTEN.strip().encode() in path.read_bytes()
    # A file that was typed needs no format, and what it leaves out takes today's defaults.
    if written or values.keys() >= {"format", "task", "learn", "seed", "constants"}:
        values = migrated(values, SETTINGS, f"{path}: ")
    else:
        check_format({"format": FORMAT} | values, f"{path}: ")
        values["format"] = FORMAT
    for key in values:
        section, _, inner = key.partition(".")
        if isinstance(values.get(section), dict) and inner in values[section]:
            raise InputError(f"{path}: {inner}: is given twice, also as {key}")
    if isinstance(values.get("policy"), str):
        values["policy"] = path.parent / at_home(values["policy"])
    values = identified(values, f"{path}: ", path)
    return [Given(key, value, f"{path}: ") for key, value in values.items()]


def from_stored(values: Mapping[str, Any], where: str, file: Path | None = None) -> list[Given]:
    """Take the whole settings of a run from another file, such as a set's plan.

    Args:
        values: The settings as some release stored them, with their `format`.
        where: The words that an error about them starts with.
        file: Where they were read. The files that they name are found beside it.
    """
    values = identified(migrated(values, SETTINGS, where), where, file)
    return [Given(key, value, where) for key, value in values.items()]


def from_experiment(name: str) -> list[Given]:
    """Read a built-in experiment, or a user's file. A task's file stands for `structure` on it."""
    if is_file(name):
        shared = (each._replace(where="") for each in from_experiment("structure"))
        return [*shared, Given("task", name)]
    built_in = {path.stem: path for path in (share_folder() / "config/experiments").glob("*.yaml")}
    if name in built_in:
        return from_file(built_in[name])
    path = at_home(name)
    if not path.suffix and not path.exists():
        raise InputError(f"{unknown('experiment', name, sorted(built_in))}, or give a YAML file")
    return from_file(path)


def from_assignment(text: str, where: str = "--set ") -> Given:
    """Read `key=value`, where the value is YAML."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise InputError(f"{where}{text}: should be key=value")
    return Given(key, parse(value, f"{where}{key}: "), where)


def resolve(given: Iterable[Given]) -> Settings:
    """Check what was given, a later value overriding an earlier one, and fill in the rest."""
    given = _with_policy([_identified(each) for each in given])
    last = {each.key: each for each in given}
    task = last.get("task", Given("task", None, given[0].where if given else ""))
    family = family_of(task.value, task.where)
    learn = last.get("learn", Given("learn", next(iter(family.trainings))))
    if not isinstance(learn.value, str) or learn.value not in family.trainings:
        raise InputError(f"{learn.where}learn: {unknown('value', learn.value, family.trainings)}")
    schema = family.trainings[learn.value].Settings
    constants = family.constants(task.value)
    try:
        given = _without_superseded(given, family, learn.value)
        last = {each.key: each for each in given}
        sections: dict[str, type[Schema]] = {"constants": type(constants), "launch": Launch}
        sections["hardware"] = hardware_for(task.value)
        sections |= schema.sections({key: each.value for key, each in last.items()})
        values = _sorted_into(sections, schema, [*given, learn])
        values["constants"] = constants.model_dump() | values.get("constants", {})
        if values.get("launch", {}).get("backend") == "hardware":
            values.setdefault("hardware", {})
        for name in sections.keys() - {"launch"} - ({"hardware"} - values.keys()):
            values[name] = sections[name].read(values.get(name, {}), f"{name}.").model_dump()
        settings = schema.read(values)
        start_training(settings)
    except InputError as error:
        error.args = (_origin(str(error), given) + str(error),)
        raise
    return settings


def read_settings(path: Path) -> Settings:
    """Read a whole run's settings from one file."""
    return resolve(from_file(path))


def _without_superseded(given: list[Given], family: Family, learn: str) -> list[Given]:
    """Drop a file's options for its own way of learning, if another has been chosen since."""
    chosen = {key: value for key, value, _ in given}
    for where in {each.where for each in given if each.where.endswith(": ")}:
        own = {each.key: each.value for each in given if each.where == where}
        before = family.trainings.get(str(own.get("learn", learn)))
        if before is None:
            continue
        old, new = before.Settings, family.trainings[learn].Settings
        stale = set(old.model_fields.keys() - new.model_fields.keys())
        if own.get("learn", learn) != learn:
            stale |= {"learner", *old.sections(own)}
        elif "learner" in own and own["learner"] != chosen["learner"]:
            now = new.sections(chosen)
            stale |= {name for name, schema in old.sections(own).items() if now[name] is not schema}
        given = [each for each in given if each.where != where or each.key not in stale]
    return given


def _identified(given: Given) -> Given:
    key, value, where = given
    return Given(key, identify(value, where), where) if key == "task" else given


def _with_policy(given: list[Given]) -> list[Given]:
    """Read the policy to start from. Its task and constants count as given first."""
    named = next((each for each in reversed(given) if each.key == "policy"), None)
    if named is None or named.value is None:
        return given
    if isinstance(named.value, dict):
        policy = parse_policy(named.value, f"{named.where}policy.")
    else:
        try:
            policy = read_policy(at_home(str(named.value)))
        except InputError as error:
            raise InputError(f"{named.where}policy: {error}") from None
    first = [Given("task", policy.task), Given("constants", policy.constants)]
    task = next(each for each in reversed(first + given) if each.key == "task")
    if not same_task(task.value, policy.task):
        raise InputError(f"{named.where}policy: is for the task {policy.task}, not {task.value}")
    if task.value != policy.task:
        policy, chosen = _for_version(policy, task.value, f"{named.where}policy: ")
        first = [Given("constants", chosen)]
    return [*first, *given, named._replace(value=policy.values())]


def _for_version(policy: PolicyFile, task: str, where: str) -> tuple[PolicyFile, dict[str, Any]]:
    """Move a policy to an edited task. Also return those of its constants that were no defaults."""
    old, new = (family_of(each).constants(each) for each in (policy.task, task))
    kept = {key: value for key, value in policy.constants.items() if hasattr(new, key)}
    learned = old.changed(policy.constants)
    chosen = {key: kept[key] for key in kept if getattr(learned, key) != getattr(old, key)}
    return parse_policy(policy.values() | {"task": task, "constants": kept}, where), chosen


def _sorted_into(
    sections: Mapping[str, type[Schema]], schema: type[Settings], given: Sequence[Given]
) -> dict[str, Any]:
    """Put each value at the top level, or in the section that has its key."""
    values: dict[str, Any] = {}
    spellings: dict[tuple[str, str, str], str] = {}
    for key, value, where in _opened(given, sections):
        section, _, inner = key.partition(".")
        if section not in sections:
            if key in schema.model_fields:
                values[key] = value
                continue
            section, inner = _section_of(key, sections, schema), key
        values.setdefault(section, {})[inner] = value
        # In a file, unlike on the command line, a key that comes twice is a mistake.
        if spellings.setdefault((where, section, inner), key) != key and where.endswith(": "):
            raise InputError(f"{inner}: is given twice, also as {section}.{inner}")
    return values


def _opened(given: Sequence[Given], sections: Mapping[str, type[Schema]]) -> Iterator[Given]:
    """Replace each whole section by its values, as `section.key`."""
    for key, value, where in given:
        if key not in sections:
            yield Given(key, value, where)
        elif isinstance(value, dict):
            yield from (Given(f"{key}.{inner}", each, where) for inner, each in value.items())
        elif value is not None:
            raise InputError(f"{key}: should hold lines of 'key: value', not {value!r:.60}")


def _section_of(key: str, sections: Mapping[str, type[Schema]], schema: type[Settings]) -> str:
    homes = [name for name, section in sections.items() if key in section.model_fields]
    if len(homes) > 1:
        raise InputError(f"{key}: say which of {', '.join(f'{home}.{key}' for home in homes)}")
    if not homes:
        keys = (name for each in (schema, *sections.values()) for name in each.model_fields)
        error = UnknownKeyError(f"{key}: {unknown('key', key, dict.fromkeys(keys))}")
        error.key = key
        raise error
    return homes[0]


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
