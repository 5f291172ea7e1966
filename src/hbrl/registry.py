"""The tasks that come with hbrl. Each package that brings some has one registration here.

A registration names its parts as `module:name` within the package, and each is imported when it is
first used. So the rest of hbrl knows no robot, and this module needs only the standard library.
"""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple


class Package(NamedTuple):
    """A package with built-in tasks.

    Attributes:
        module: Its full name.
        tasks: Where each `Task` is, by the name that users type.
        families: Where the `Family` is, for each task whose policies are not those of a `Task`.
        public: The module that task files may import from `hbrl`, by the name that it has there.
        moved: What replaces each private name that release 0.1.0 wrote into task files, in order.
        starters: Where `source(file, map)` is for each `hbrl new --from NAME` that takes a map.
        commands: Where its commands of `hbrl` are, by name.
        publications: The experiments that `hbrl reproduce` runs, by the publication's name.
        arguments: Where its launch's arguments differ from the usual ones.
        config: What reads `config:=`, if that is more than one file of settings.
        graph: Its nodes and topics, if they are not those of robots.
        view: How reports show its bags.
        figures: What draws the figures of its finished runs.
    """

    module: str
    tasks: Mapping[str, str] = {}
    families: Mapping[str, str] = {}
    public: Mapping[str, str] = {}
    moved: Mapping[str, str] = {}
    starters: Mapping[str, str] = {}
    commands: Mapping[str, str] = {}
    publications: Mapping[str, str] = {}
    arguments: str = ""
    config: str = ""
    graph: str = ""
    view: str = ""
    figures: str = ""


PACKAGES = (
    Package(
        "hbrl.robots.lifts",
        tasks={
            "lifting": "direct:TASK",
            "lifting-incremental": "incremental:TASK",
            "lifting-20": "distractors:DIRECT",
            "lifting-incremental-20": "distractors:INCREMENTAL",
        },
        public={"lifts": "hbrl.robots.lifts"},
        moved={
            "hbrl.tasks.lifting.imperfect": "hbrl.robots.lifts.tasks",
            "hbrl.tasks.lifting": "hbrl.robots.lifts",
            "twin.HAND_DESIGN": '("stop", "slow_down", "hurry_up", "dont_go_fast", "push_more")',
        },
        publications={"thesis": "thesis:THESIS"},
        view="views:VIEW",
    ),
    Package(
        "hbrl.robots.camera",
        families={"trails": "living:FAMILY"},
        commands={"calibrate": "calibrate:calibrate"},
        publications={"paper": "paper:PAPER"},
        arguments=":ARGUMENTS",
        view="views:VIEW",
        figures="figures:draw",
    ),
    Package(
        "hbrl.robots.mobile",
        public={"mobile": "hbrl.robots.mobile.public"},
        starters={"mobile": "starter:source"},
        commands={"animate": "animate:animate"},
    ),
    Package(
        "hbrl.tasks",
        tasks={"rings": "rings:TASK", "grid": "grid:TASK"},
        public={"cells": "hbrl.tasks.cells"},
        moved={"hbrl.tasks.grid.cells": "hbrl.tasks.cells"},
    ),
    Package(
        "hbrl.mux",
        families={"mux": "family:FAMILY"},
        arguments=":ARGUMENTS",
        config="files:read_config",
        graph="graph:MuxGraph",
    ),
)


def _within(package: Package, part: str) -> str:
    return f"{package.module}.{part}".replace(".:", ":")


def gathered(field: str) -> dict[str, str]:
    """Join one mapping of every registration, such as `tasks`, with its parts' full names."""
    return {
        name: _within(package, part)
        for package in PACKAGES
        for name, part in getattr(package, field).items()
    }


def part_of(task: object, field: str) -> Any:
    """Import one part of a task's package, such as `view`. Return None if it has no such part."""
    for package in PACKAGES:
        if task in (*package.tasks, *package.families) and getattr(package, field):
            return resolve_name(_within(package, getattr(package, field)))
    return None
