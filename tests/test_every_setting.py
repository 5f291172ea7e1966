"""Every setting of every kind of run takes effect or is refused by name, through every door.

The kinds and their keys come from the schemas, and the values to try from each key's default, so a
new setting is covered as soon as it exists. If this fails for yours, have the run read it, name it
in its schema's `without_effect`, or help the search in `VALUES` or `NEEDS`.

In the twin, an effect is a change in a small run's rows or results. A key that only ROS nodes or
Gazebo use must reach the run's graph and be read by their code; their own tests show what it does.
A key of the trails, whose every variant takes long to compile, must be read by their code too.
"""

import ast
import json
import re
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

import hbrl
from commands import hbrl as command
from hbrl.cli import main
from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.ros.arguments import Scope
from hbrl.ros.graph import graph_for
from hbrl.ros.launch.settings import settings_from
from hbrl.runs import run_set, yaml_file
from hbrl.runs.families import FAMILIES, family_of, start_training
from hbrl.runs.folder import RunFolder
from hbrl.runs.given import Given
from hbrl.runs.keys import Keys
from hbrl.runs.resolving import resolve
from hbrl.runs.settings import Launch
from hbrl.runs.stint import work
from hbrl.runs.subsumption.learning import Learning
from hbrl.runs.yaml_file import to_text

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

CONFIG = share_folder() / "config"
ON_HARDWARE = {
    "lifting": {"config": f"{CONFIG}/hardware/lifts.yaml"},
    "trails": {"config": f"{CONFIG}/hardware/camera_robot.yaml"},
    "mux": {
        "config": f"{CONFIG}/mux/twist_mux.yaml",
        "constants.reorder": ["explore", "escape", "follow_wall"],
    },
}
AXES = ("format", "task", "learn", "learner", "launch.backend")
"""The keys that tell one kind of run from another."""
FIRST = {"none": 0, "structure,constants": 1}
"""The ways of learning under which a task's constants, and then a learner's options, are tried."""
SMALL = {
    "episodes": 40,
    "evolution.evaluations": 16,
    "evolution.generations": 4,
    "evolution.population": 4,
}
"""What makes a run in the twin quick, wherever it has the key."""
FOR_GAZEBO = ("constants.physics_step",)
"""A policy carries its constants from the twin to Gazebo."""
VALUES = {
    "pinned": [["push_more"], ["collision"]],
    "policy": [
        str(Path(__file__).parent / "stored/format-1" / run)
        for run in ("whole/race", "whole/trails-ga", "ros/mux")
    ],
    "candidate": [str(Path(__file__).parent / "stored/format-1/whole/race")],
    "lifts": [[{"joint": x, "commands": x} for x in "abc"]],
    "corners": [[[0.2, 0.2], [0.8, 0.2], [0.9, 0.8], [0.1, 0.8]]],
    "colours": [{"blue": [0, 0, 200], "green": [0, 200, 0], "red": [200, 0, 0]}],
    "start": [[2.0, 1.5, 0.0]],
    "file": [{"node": "other"}],
    "reorder": [["explore", "follow_wall"]],
    "uncertainty": [{"delay": 0.05}],
    "nodes": [["supervisor"]],
}
"""Values to try, by a key's last word, where its default suggests none."""
NEEDS = {
    "constants.travel": {"pinned": ["push_more"]},
    "constants.coast": {"policy": "tilted.yaml"},
    "constants.brake": {"fast": 0.5},
    "constants.speed_weight": {"fast": 0.5},
    "constants.overshoot_weight": {"pinned": ["push_more"]},
    "constants.distractors": {"learn": "structure", "learner": "race", "from_scratch": True},
    "constants.actions": {"learn": "behaviors", "from_scratch": True},
    "behaviors.alpha_period": {"alpha": 0.2},
    "behaviors.method": {"learner": None},
    "evolution.structure": {"episodes": None},
    "evolution.sharing": {"from_scratch": True},
    "evolution.crossover": {"from_scratch": True},
    "evolution.mutating": {"soft_mutation": 0.5},
}
"""Other settings without which a key has no occasion to matter in a small run. None unsets."""


class Kind(NamedTuple):
    """One kind of run: its task, and the settings that make it that kind."""

    task: str
    values: dict

    @property
    def backend(self):
        return self.values.get("backend")

    def keys(self):
        family, given = family_of(self.task), [Given(*each) for each in self.values.items()]
        top = family.trainings[self.values["learn"]].Settings
        shared = {"launch": Launch, "hardware": top.hardware_schema(self.task)}
        shared["constants"] = type(family.constants(self.task))
        return Keys.of(top, shared, given)

    def having(self, values):
        merged = (self.values | values).items()
        return self._replace(values={key: each for key, each in merged if each is not None})

    def settings(self, values=()):
        """Resolve it in the plainest way, or return the refusal."""
        values = self.values | dict(values)
        try:
            if self.backend:
                return as_launch_arguments(self.task, values, {})
            return resolve(
                [Given(*x) for x in ({"task": self.task} | values).items()], in_twin=True
            )
        except InputError as error:
            return str(error)


def kinds():
    """Yield every way of learning with every learner in the twin, and every launch's backends."""
    for task in FAMILIES:
        for learn in sorted(
            family_of(task).trainings, key=lambda name: FIRST.get(name, len(FIRST))
        ):
            kind = Kind(task, {"learn": learn})
            if task == "mux":
                kind = kind.having({"backend": "hardware", **ON_HARDWARE[task]})
            kind = kind.having(
                {k: each for k, each in SMALL.items() if task != "mux" and kind.keys().matches(k)}
            )
            yield kind
            if task not in ON_HARDWARE:  # the others differ from `lifting` in their constants alone
                break
            for learner in choices_in(kind.settings({"learner": "?"}), "learner"):
                if not isinstance(kind.settings({"learner": learner}), str):
                    yield kind.having({"learner": learner})
    for task in sorted(ON_HARDWARE.keys() - {"mux"}):
        for backend in family_of(task).backends(task):
            robots = ON_HARDWARE[task] if backend == "hardware" else {}
            yield Kind(task, {"learn": "none", "backend": backend, **robots})


def cases():
    """Yield each key once for each schema and each piece of code that may read it."""
    seen = set()
    for kind in kinds():
        keys, learn = kind.keys(), kind.values["learn"]
        readers = {"": (keys.top, learn), "options": (kind.task, kind.values.get("learner"))}
        readers |= dict.fromkeys(("launch", "hardware"), kind.backend)
        for section, schema in {"": keys.top, **keys.sections}.items():
            for name in schema.model_fields:
                key = f"{section}.{name}".lstrip(".")
                owner = next(
                    x for x in schema.__mro__[::-1] if name in getattr(x, "model_fields", ())
                )
                case = key, owner if section == "constants" else schema, readers.get(section)
                if key not in AXES and key not in keys.sections and case not in seen:
                    seen.add(case)
                    yield kind, key


def choices_in(refusal, key):
    if not isinstance(refusal, str) or "unknown key" in refusal or key not in refusal:
        return []
    listed = re.search(r"(?:choose from|should be (?='))(.*?)(, not .*|, or give.*)?$", refusal)
    return [x for x in re.findall(r"[\w-]+", listed[1]) if x != "or"] if listed else []


def value_in(settings, key):
    section, _, name = key.rpartition(".")
    values = settings.model_dump()
    return (values[section] or {}).get(name) if section else values[name]


def values_to_try(kind, key, default):
    def scaled(value, factor):
        if isinstance(value, list | tuple):
            return [scaled(each, factor) for each in value]
        if isinstance(value, dict):
            return {name: scaled(each, factor) for name, each in value.items()}
        return type(value)(value * factor) if type(value) in (int, float) else value

    yield from VALUES.get(key.rpartition(".")[2], ())
    if isinstance(default, bool):
        yield not default
    yield from (scaled(default, factor) for factor in (0.5, 2, 0.9, 0.01, 0, 20))
    yield from choices_in(kind.settings({key: "?"}), key.rpartition(".")[2])
    yield from (0.3, 1, 2, 8, "other", True)


def rows_of(settings):
    training, rows = start_training(settings), []
    while (done := rows[-1][training.unit] if rows else 0) < training.steps:
        rows += training.advance_many(done, map)
    return rows


def results_of(settings):
    training, done = start_training(settings), 0
    while (stint := work(training, settings.seed, done)).results is None:
        done = stint.mark.done
    return stint.results


@cache
def names_read(*folders):
    """Return the attributes that some of hbrl's code reads, other than to check them."""
    names = set()
    for folder in folders:
        for path in Path(hbrl.__file__).parent.glob(f"{folder}/**/*.py"):
            for function in ast.walk(ast.parse(path.read_text())):
                if isinstance(function, ast.FunctionDef) and not re.search(
                    "check|without_effect", function.name
                ):
                    names |= {x.attr for x in ast.walk(function) if isinstance(x, ast.Attribute)}
    return names


def has_effect(kind, key, before, after, outcomes):
    section, _, name = key.rpartition(".")
    if key == "hardware.use_sim_time" and kind.backend in ("gazebo", "twin"):
        return graph_for(after).lock_step  # It asks for what a simulation does anyway.
    if key in FOR_GAZEBO:
        return name in names_read("robots")
    if kind.backend:
        if section in ("launch", "hardware"):
            first, second = (getattr(graph_for(each), section) for each in (before, after))
            if getattr(first, name) == getattr(second, name):
                return False
        readers = ("ros", "core", *(("mux", "subsumption") if kind.task == "mux" else ("robots",)))
        return name in names_read(*readers)
    if kind.task == "trails":
        return name in names_read("robots/camera")
    for outcome in (rows_of, results_of):  # Scoring costs more, and is seldom needed.
        if (known := (outcome, before.model_dump_json())) not in outcomes:
            outcomes[known] = outcome(before)
            assert outcome(before) == outcomes[known], "a run should repeat, or any key would pass"
        if outcome(after) != outcomes[known]:
            return True
    return False


def search(kind, key, outcomes):
    """Return a value that takes effect, or that is refused as having none. Else raise."""
    before, name = kind.settings(), key.rpartition(".")[2]
    assert not isinstance(before, str), before
    accepted = []
    for value in values_to_try(kind, key, default := value_in(before, key)):
        if json.dumps(value) == json.dumps(default) or value in accepted:
            continue
        after = kind.settings({key: value})
        if isinstance(after, str):
            if re.search(rf"\b{name}: (has no effect|is for (.hbrl up|backend)|\S+ builds)", after):
                return value
        elif has_effect(kind, key, before, after, outcomes):
            return value
        else:
            accepted.append(value)
    raise LookupError(f"changes nothing as {accepted}" if accepted else "needs one of `VALUES`")


class ReachedError(BaseException):
    """Carries the settings with which a run was about to begin."""


def typed(values, form):
    texts = {k: x if isinstance(x, str) else json.dumps(x) for k, x in values.items()}
    return [form.format(key, text) for key, text in texts.items()]


def by_command(*arguments):
    raise InputError(command("train", *arguments).err)


def as_launch_arguments(task, values, change):
    return settings_from(task, typed(values | change, "{}:={}"))[0]


def from_an_including_file(task, values, change):
    scope = Scope(dict(each.split(":=") for each in typed(change, "{}:={}")))
    others = {key: each for key, each in values.items() if key not in change}
    return settings_from(task, typed(others, "{}:={}"), scope)[0]


def in_a_file(task, values, change):
    return by_command(written({"task": task} | values | change))


def in_a_launchs_file(task, values, change):
    others = {key: each for key, each in values.items() if key not in change}
    if task == "mux":
        return as_launch_arguments(
            task, others, {"config": f"{values['config']},{written(change)}"}
        )
    return as_launch_arguments(task, others, {"config": written(change)})


def with_option(option, task, values, change):
    return by_command(written({"task": task} | values), option, *typed(change, "{}={}"))


def from_python(task, values, change):
    return hbrl.train(written({"task": task} | values), **change)


def written(values):
    Path("settings.yaml").write_text(to_text(values))
    return "settings.yaml"


def doors(kind, key, refused):
    """Yield each door that a key can come through, with the kind of run that it then makes.

    A refusal is asked only of what is typed: a file may serve other runs, and an including launch
    file has names of its own.
    """
    if not kind.backend:
        yield partial(with_option, "--set"), kind
        yield from_python, kind
        if key != "seed":
            yield partial(with_option, "--sweep"), kind
        if not refused:
            yield in_a_file, kind
        if key.startswith(("launch.", "hardware.")):
            return
        kind = kind.having({"backend": "twin"})
    yield as_launch_arguments, kind
    if not refused:
        yield from_an_including_file, kind
        if kind.task == "mux" or "config" not in kind.values:
            yield in_a_launchs_file, kind


def faults_of(kind, key, outcomes):
    kind = kind.having(NEEDS.get(key, {}))
    # Some options of a learner matter only in a longer run.
    for size in ({}, {"episodes": 600})[: 1 + (key.startswith("options.") and not kind.backend)]:
        try:
            value = search(kind := kind.having(size), key, outcomes)
            break
        except LookupError as error:
            fault = f"{key} {error}, in {kind}"
    else:
        yield fault
        return
    wanted = kind.settings({key: value})
    refused = isinstance(wanted, str)
    for door, through in doors(kind, key, refused):
        try:
            got = door(through.task, through.values, {key: value})
        except ReachedError as reached:
            (got,) = reached.args
        except InputError as error:
            got = str(error)
        if refused:
            right = isinstance(got, str) and f"{key.rpartition('.')[2]}: " in got
        else:
            right = not isinstance(got, str) and value_in(got, key) == value_in(wanted, key)
        if not right:
            yield f"{key}={value} is lost by {door}, in {through}: {got!s:.200}"


@pytest.fixture(autouse=True)
def no_run_begins(monkeypatch):
    def stop(settings, *_):
        raise ReachedError(settings)

    monkeypatch.setattr(RunFolder, "create", stop)
    monkeypatch.setattr(run_set, "create_set", lambda variants, *_: stop(variants[0].settings))


@pytest.fixture(autouse=True)
def nothing_is_built_twice(monkeypatch):
    """Parse each text once and build the commands once, which are half of the walk's work."""
    parse, built = cache(yaml_file.parse), typer.main.get_command(main._application())
    monkeypatch.setattr(yaml_file, "parse", lambda *arguments: deepcopy(parse(*arguments)))
    monkeypatch.setattr(main, "_application", lambda: built)


def test_every_setting_takes_effect_or_is_refused_through_every_door():
    Path("tilted.yaml").write_text("{format: 2, task: lifting, structure: [hurry_up]}")
    outcomes, walked = {}, list(cases())
    assert {"seed", "constants.goal", "hardware.max_tilt"} <= {key for _, key in walked}
    faults = [fault for kind, key in walked for fault in faults_of(kind, key, outcomes)]
    assert not faults, "\n".join(faults)


def test_the_walk_finds_a_new_setting_that_nothing_reads(monkeypatch):
    class Later(Learning.Settings):
        novel: float = 1.0

    monkeypatch.setattr(Learning, "Settings", Later)
    kind, key = next(case for case in cases() if case[1] == "novel")
    (fault,) = faults_of(kind, key, {})
    assert fault.startswith("novel changes nothing as [0.5, 2.0")
