"""A run's settings as the ROS parameters of its nodes, each with its description."""

import ast
import inspect
import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from hbrl.core.schema import Schema
from hbrl.ros.arguments import arguments_of
from hbrl.runs.families import family_of
from hbrl.runs.settings import Settings

RUN, LEARNING = "run", "learning"
"""The groups of the settings at the top level, and of the sections that a way of learning adds."""
HIDDEN = ("format", "task", "policy", "use_sim_time")
"""The first three are files or their versions, and rclpy declares the last."""
GENERAL = {
    RUN: "A setting of the run.",
    LEARNING: "An option of the learners.",
    "constants": "A constant of the task.",
    "hardware": "A setting of the real robots.",
    "launch": "A setting of the launch.",
}


class Shown(NamedTuple):
    """One setting, as a parameter. It has its section in its name only if another has that name."""

    name: str
    key: str
    """Its name within its section."""
    group: str
    value: Any
    description: str


def settings_shown(settings: Settings, groups: Collection[str]) -> list[Shown]:
    """Return the settings that have an effect, of some of the groups that `GENERAL` lists."""
    sections, idle = dict(_sections(settings)), settings.without_effect()
    uses = Counter(key for section in sections.values() for key in type(section).model_fields)
    meanings, found = arguments_of(settings.task), []
    for place, section in sections.items():
        group = place if place in GENERAL else LEARNING if place else RUN
        if group not in groups or place in idle:
            continue
        left_out = {*HIDDEN, *section.without_effect(), *(() if place else (*sections, "hardware"))}
        for key, value in section.model_dump(exclude=left_out).items():
            name = f"{place}.{key}" if place and uses[key] > 1 else key
            words = _docstrings(type(section)).get(key) or meanings.get(name) or GENERAL[group]
            if f"{place}.{key}" not in idle:
                found.append(Shown(name, key, group, _as_parameter(value), words))
    return found


def _sections(settings: Settings) -> Iterator[tuple[str, Schema]]:
    yield "", settings
    yield "constants", family_of(settings.task).constants(settings.task).read(settings.constants)
    if settings.launch:
        yield "launch", settings.launch
    if settings.on_hardware:
        yield "hardware", settings.wiring()
    for name, schema in settings.sections(dict(settings)).items():
        yield name, schema.read(getattr(settings, name))


def _as_parameter(value: Any) -> Any:
    """Return a value as it is if a parameter can hold it, and otherwise as YAML."""
    items = value if isinstance(value, list | tuple) else [value]
    if {type(each) for each in items} in ({bool}, {int}, {float}, {str}):
        return list(value) if items is value else value
    return json.dumps(to_jsonable_python(value))


@cache
def _docstrings(schema: type) -> dict[str, str]:
    """Return the text that stands under each field of a class and of its bases."""
    found: dict[str, str] = {}
    for each in reversed(schema.__mro__):
        if issubclass(each, Schema):
            with suppress(OSError, SyntaxError, TypeError):
                found |= _docstrings_in(inspect.getfile(each)).get(each.__name__, {})
    return found


@cache
def _docstrings_in(file: str) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for kind in ast.parse(Path(file).read_bytes()).body:
        for pair in pairwise(kind.body) if isinstance(kind, ast.ClassDef) else ():
            match pair:
                case (ast.AnnAssign(ast.Name(field)), ast.Expr(ast.Constant(str(words)))):
                    found.setdefault(kind.name, {})[field] = " ".join(words.split())  # type: ignore[attr-defined]
    return found
