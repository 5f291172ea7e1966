"""Turn what a user gave, in files and on the command line, into settings that hold every value.

Nothing that a user says is dropped in silence. A value takes effect, or is overridden by a later
one, or is refused by name. One file may serve several runs, so its `hardware` and `launch` wait for
a run that reads them, and its options for a learner give way when another learner is chosen.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from hbrl.core.errors import InputError, unknown
from hbrl.core.home import at_home
from hbrl.core.schema import Schema
from hbrl.core.share import share_folder
from hbrl.core.tunables import tunables_of
from hbrl.runs.families import Family, family_of, parse_policy, read_policy, start_training
from hbrl.runs.formats import FORMAT, WRITTEN, check_format
from hbrl.runs.hardware import hardware_for
from hbrl.runs.migrations import SETTINGS, migrated
from hbrl.runs.named_files import identified
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.yaml_file import parse, read_mapping
from hbrl.tasks import TASKS, load_task
from hbrl.tasks.files import is_file, same_task
from hbrl.tasks.lifting.imperfect import ignored_constants
from hbrl.tasks.loading import whole_version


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


class UnknownKeyError(InputError):
    """A key that names no setting of the run, or none that it reads. It is kept as `key`."""

    key = ""

    @classmethod
    def of(cls, key: str, cause: str) -> "UnknownKeyError":
        """Refuse a key, as it was spelt."""
        error = cls(f"{key}: {cause}")
        error.key = key
        return error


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
    if isinstance(values.get("policy"), str):
        values["policy"] = path.parent / at_home(values["policy"])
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


def resolve(given: Iterable[Given], in_twin: bool = False) -> Settings:
    """Check what was given, a later value overriding an earlier one, and fill in the rest.

    With `in_twin` the run is a training, which has no `launch`.
    """
    given = _with_policy([_identified(each) for each in given])
    last = {each.key: each for each in given}
    task = last.get("task", Given("task", None, given[0].where if given else ""))
    family = family_of(task.value, task.where)
    learn = _chosen_learn(family, last)
    schema = family.trainings[learn].Settings
    constants = family.constants(task.value)
    shared = {"constants": type(constants), "launch": Launch, "hardware": hardware_for(task.value)}
    try:
        given = _without_superseded(given, family, learn, shared)
        keys = Keys.of(schema, shared, given)
        placed = [(keys.path(each.key), each) for each in keys.opened(given)]
        values = _nested(placed) | {"learn": learn}
        values["constants"] = constants.model_dump() | values.get("constants", {})
        if in_twin:
            Launch.read(values.pop("launch", {}), "launch.")
        if values.get("launch", {}).get("backend") == "hardware":
            values.setdefault("hardware", {})
        idle = {}
        for name in sorted(keys.sections.keys() - {"launch"} - ({"hardware"} - values.keys())):
            section = keys.sections[name].read(values.get(name, {}), f"{name}.")
            values[name] = section.model_dump()
            idle |= {f"{name}.{k}": f"{name}.{v}" for k, v in section.without_effect().items()}
        settings = schema.read(values)
        _check_effect(placed, idle | settings.without_effect(), settings, in_twin)
        _check_applied(dict(placed), settings)
        start_training(settings)
    except InputError as error:
        error.args = (_origin(str(error), given) + str(error),)
        raise
    return settings


def read_settings(path: Path) -> Settings:
    """Read a whole run's settings from one file."""
    return resolve(from_file(path))


class Keys(NamedTuple):
    """All the keys of one kind of run: those at the top level, and those of each section."""

    top: type[Settings]
    sections: Mapping[str, type[Schema]]

    @classmethod
    def of(
        cls, top: type[Settings], shared: Mapping[str, type[Schema]], given: Sequence[Given]
    ) -> "Keys":
        """Find a run's keys.

        Args:
            top: The schema of its settings.
            shared: The sections that depend on the task alone.
            given: Its values, of which `learner` picks the schema of `options`.
        """
        return cls(top, {**shared, **top.sections({each.key: each.value for each in given})})

    def matches(self, key: str) -> list[str]:
        """Return the full name, such as `constants.goal`, of each setting that a key may mean."""
        if key in self.top.model_fields:
            return [key]
        return [
            f"{name}.{field}"
            for name, section in self.sections.items()
            for field in section.model_fields
            if key in (field, f"{name}.{field}")
        ]

    def path(self, key: str) -> str:
        """Return the full name of the one setting that a key means, or refuse the key."""
        found = self.matches(key)
        if len(found) > 1:
            raise InputError(f"{key}: say which of {', '.join(found)}")
        if found:
            return found[0]
        section, _, inner = key.partition(".")
        if section in self.sections:
            cause = unknown("key", inner, self.sections[section].model_fields)
        else:
            names = (name for x in (self.top, *self.sections.values()) for name in x.model_fields)
            cause = unknown("key", key, dict.fromkeys(names))
        raise UnknownKeyError.of(key, cause)

    def opened(self, given: Iterable[Given]) -> Iterator[Given]:
        """Replace each whole section by its values, as `section.key`."""
        for each in given:
            if each.key not in self.sections:
                yield each
            elif isinstance(each.value, dict) and (each.value or each.source is not Source.TYPED):
                for inner, value in each.value.items():
                    yield each._replace(key=f"{each.key}.{inner}", value=value)
            elif each.value is not None or each.source is Source.TYPED:
                raise InputError(
                    f"{each.key}: should hold lines of 'key: value', not {each.value!r:.60}"
                )


def _chosen_learn(family: Family, last: Mapping[str, Given]) -> str:
    """Return the way of learning that was asked for, or else the usual one."""
    if "learn" not in last:
        values = {key: each.value for key, each in last.items()}
        return family.usual_learn(values) if family.usual_learn else next(iter(family.trainings))
    asked = last["learn"]
    if found := family.learn_named(asked.value):
        return found
    choices = [f"[{each}]" if "," in each else each for each in family.trainings]
    raise InputError(f"{asked.where}learn: {unknown('value', asked.value, choices)}")


def _nested(placed: Sequence[tuple[str, Given]]) -> dict[str, Any]:
    """Put each value at the top level or in its section, by its full name."""
    values: dict[str, Any] = {}
    spellings: dict[tuple[str, str], str] = {}
    for path, each in placed:
        section, _, name = path.rpartition(".")
        (values.setdefault(section, {}) if section else values)[name] = each.value
        # In a file, unlike on the command line, a key that comes twice is a mistake.
        first = spellings.setdefault((each.where, path), each.key)
        if first != each.key and each.source is not Source.TYPED:
            raise InputError(f"{name}: is given twice, also as {path}")
    return values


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
        for key, cause in ignored_constants(task).items():
            given = last.get(f"constants.{key}")
            if not (given and given.where and given.source is Source.STORED):
                raise InputError(f"constants.{key}: {cause}")


def _without_superseded(
    given: list[Given], family: Family, learn: str, shared: Mapping[str, type[Schema]]
) -> list[Given]:
    """Drop a file's options for its own way of learning, if another has been chosen since.

    Its `learner` goes with its `learn`. Else what a person wrote stays if the new way has such a
    key. What hbrl wrote is mostly the old way's defaults, so all of it goes.

    Args:
        given: All the values, in order.
        family: The task's ways of learning.
        learn: The way that was chosen last.
        shared: The sections that depend on the task alone.
    """
    new = family.trainings[learn].Settings
    for where in dict.fromkeys(each.where for each in given if each.source is not Source.TYPED):
        own = [x for x in given if x.where == where and x.source is not Source.TYPED]
        chosen = {each.key: each.value for each in given} | {"learn": learn}
        named = {each.key: each.value for each in own if each.key in ("learn", "learner")}
        named["learn"] = family.learn_named(named.get("learn", learn))
        if named["learn"] is None or named.items() <= chosen.items():
            continue
        before = Keys.of(family.trainings[named["learn"]].Settings, shared, own)
        stale = set() if named["learn"] == learn else {"learner"}
        if stale and own[0].source is Source.STORED:
            stale |= before.sections.keys() - shared.keys()
        given = [each for each in given if each.where != where or each.key not in stale]
        after = Keys.of(new, shared, given)
        if own[0].source is Source.STORED:
            stale = {x for x in before.sections if before.sections[x] is not after.sections.get(x)}
        given = [
            part
            for each in given
            if each.where != where or each.key not in stale
            for part in (before.opened([each]) if each.where == where else [each])
            if part.where != where or after.matches(part.key) or not before.matches(part.key)
        ]
    return given


def _identified(given: Given) -> Given:
    if given.key not in ("task", "learner"):
        return given
    name = identified({given.key: given.value}, given.where, None)[given.key]
    return given._replace(value=whole_version(name) if is_file(name) else name)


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
    own_task = _identified(Given("task", policy.task))
    first = [own_task, Given("constants", policy.constants, "", Source.STORED)]
    task = next(each for each in reversed(first + given) if each.key == "task")
    if not same_task(task.value, policy.task):
        raise InputError(f"{named.where}policy: is for the task {policy.task}, not {task.value}")
    if task.value != policy.task:
        policy, chosen = _for_version(policy, task.value, f"{named.where}policy: ")
        first = [own_task, Given("constants", chosen, "", Source.STORED)]
    # A file that learns from nothing goes on from a policy that is named somewhere else.
    given = [
        each
        for each in given
        if each.key != "from_scratch" or each.source is Source.TYPED or each.where == named.where
    ]
    return [*first, *given, named._replace(value=policy.values())]


def _for_version(policy: PolicyFile, task: str, where: str) -> tuple[PolicyFile, dict[str, Any]]:
    """Move a policy to an edited task. Also return those of its constants that were no defaults."""
    old, new = (family_of(each).constants(each) for each in (policy.task, task))
    kept = {key: value for key, value in policy.constants.items() if hasattr(new, key)}
    learned = old.changed(policy.constants)
    chosen = {key: kept[key] for key in kept if getattr(learned, key) != getattr(old, key)}
    moved = policy.values() | {"task": task, "constants": kept}
    if "tuned" in moved:
        tunable = [each.name for each in tunables_of(new)]
        moved["tuned"] = {key: value for key, value in moved["tuned"].items() if key in tunable}
    return parse_policy(moved, where), chosen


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
