"""The values that a user gives, each with its origin: a file, an experiment or an assignment."""

from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from hbrl.core.errors import InputError, unknown
from hbrl.core.places import at_home, share_folder
from hbrl.runs.formats import FORMAT, SETTINGS, WRITTEN, check_format, migrated
from hbrl.runs.yaml_file import parse, read_mapping
from hbrl.tasks import TASKS
from hbrl.tasks.files import identified, is_file


class Source(Enum):
    """Where a value came from, which decides what happens if the run has no use for it."""

    TYPED = auto()
    """The command line, a launch's argument or Python. It is meant for this very run."""
    FILE = auto()
    """A file that a person wrote, which may serve other runs too."""
    STORED = auto()
    """A file that hbrl wrote, which holds every key whether or not anyone asked for it."""


class Given(NamedTuple):
    """One value, and the words that tell its user where they wrote it."""

    key: str
    """`seed`, `constants.goal`, or just `goal` where only one section has it."""
    value: Any
    where: str = ""
    source: Source = Source.TYPED


def from_file(path: Path) -> list[Given]:
    """Read a settings file. A policy, a task's file or a floor that it names is found beside it."""
    values = read_mapping(path)
    written = path.is_file() and WRITTEN.strip().encode() in path.read_bytes()
    # A file that was typed needs no format, and what it leaves out takes today's defaults.
    if whole := written or values.keys() >= {"format", "task", "learn", "seed", "constants"}:
        values = migrated(values, SETTINGS, f"{path}: ")
    else:
        check_format({"format": FORMAT} | values, f"{path}: ")
        values["format"] = FORMAT
    for key in values:
        section, _, inner = key.partition(".")
        if isinstance(values.get(section), dict) and inner in values[section]:
            raise InputError(f"{path}: {inner}: is given twice, also as {key}")
    for key in ("policy", "candidate"):
        if isinstance(values.get(key), str):
            values[key] = path.parent / at_home(values[key])
    values = identified(values, f"{path}: ", path)
    source = Source.STORED if whole else Source.FILE
    return [Given(key, value, f"{path}: ", source) for key, value in values.items()]


def from_stored(values: Mapping[str, Any], where: str, file: Path | None = None) -> list[Given]:
    """Take the whole settings of a run from another file, such as a set's plan.

    Args:
        values: The settings as some release stored them, with their `format`.
        where: The words that an error about them starts with.
        file: Where they were read. The files that they name are found beside it.
    """
    values = identified(migrated(values, SETTINGS, where), where, file)
    return [Given(str(key), value, where, Source.STORED) for key, value in values.items()]


def from_experiment(name: str) -> list[Given]:
    """Read a built-in experiment, or a user's file. A task stands for the defaults on it."""
    if is_file(name) or (name in TASKS and not at_home(name).is_file()):
        return [Given("task", name)]
    built_in = {path.stem: path for path in (share_folder() / "config/experiments").glob("*.yaml")}
    if name in built_in:
        return from_file(built_in[name])
    path = at_home(name)
    if not path.suffix and not path.exists():
        raise InputError(
            f"{unknown('experiment', name, [*sorted(built_in), *TASKS])}, or give a YAML file"
        )
    return from_file(path)


def from_assignment(text: str, where: str = "--set ") -> Given:
    """Read `key=value`, where the value is YAML."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise InputError(f"{where}{text}: should be key=value")
    return Given(key, parse(value, f"{where}{key}: "), where)
