"""The settings that a fit starts from, and the file that it writes."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hbrl.core.errors import InputError
from hbrl.core.uncertainty import UNCERTAINTY, drawn_of, fittables_of
from hbrl.fitting.estimates import Estimate
from hbrl.reports.sources import Source
from hbrl.runs import resolving
from hbrl.runs.resolving import Given, resolve
from hbrl.runs.settings import Settings
from hbrl.runs.yaml_file import to_text
from hbrl.tasks import load_task
from hbrl.tasks.files import FILES, is_file, same_task

HEADING = "# From `hbrl fit`. Training draws each uncertain constant within its uncertainty.\n"


def check_free(out: Path) -> None:
    """Refuse a name under which a fit would replace anything but an earlier fit's files."""
    if out.suffix not in (".yaml", ".yml") or out.is_dir():
        raise InputError(f"--out: {out}: should be a file that ends in .yaml")
    if out.is_file() and out.read_bytes().startswith(HEADING.encode()):
        return
    for file in (out, out.with_suffix(".png")):
        if file.exists() and file.stat().st_size:
            raise InputError(f"--out: {file} exists, and is not from a fit; choose another name")


def with_recorded(given: Sequence[Given], task: str, source: Source) -> Settings:
    """Resolve what the user gave, over the wiring and the constants of a run of the same task.

    The constants that are to be fitted stay the task's own, as do those of its behaviors.
    """
    recorded: list[Given] = []
    if same_task(source.settings.get("task"), task):
        own, where = load_task(task), f"{source.path}: settings: "
        kept = {name for name, _ in own.constants} - {"ticks"}
        kept -= {each.name for each in fittables_of(own.constants)}
        kept -= {each.name for each in own.tunables if is_file(task)}
        constants = {key: value for key, value in source.constants.items() if key in kept}
        sections = {"constants": constants, "hardware": source.section("hardware")}
        stored = resolving.Source.STORED
        recorded = [Given(key, each, where, stored) for key, each in sections.items() if each]
    return resolve([*recorded, *given])


def fitted_text(settings: Settings, estimates: Mapping[str, Estimate], out: Path) -> str:
    """Write whichever settings are not the task's defaults, and over them the fitted constants."""
    task = settings.task
    usual = resolve([Given("task", task), Given("learn", settings.learn)]).model_dump(mode="json")
    usual["learn"] = resolve([Given("task", task)]).learn
    usual["hardware"] = settings.hardware_schema(task)().model_dump(mode="json")
    values: dict[str, Any] = {"task": task}
    for key, value in settings.model_dump(mode="json", exclude=_of_that_run(settings)).items():
        if isinstance(value, dict):
            value = {k: x for k, x in value.items() if x != (usual.get(key) or {}).get(k)} or None  # noqa: PLW2901
        if value is not None and value != usual.get(key):
            values[key] = value
    for key in ("task", "learner"):
        if is_file(values.get(key)):
            values[key] = os.path.relpath(FILES[values[key]].path, out.absolute().parent.resolve())
    constants = values.setdefault("constants", {})
    widths = constants.pop(UNCERTAINTY, {})
    drawn = [
        each.name for each in drawn_of(load_task(task).configured(settings.constants).constants)
    ]
    for name, each in estimates.items():
        if each.told and (each.value or each.before or name in drawn):
            constants[name] = each.value
            width = max(each.value - each.low, each.high - each.value)
            widths[name] = float(f"{width:.2g}")
    if widths:
        constants[UNCERTAINTY] = widths
    return HEADING + to_text(values)


def _of_that_run(settings: Settings) -> set[str]:
    """Name the keys of a launch, or of a frozen policy's run, that a new training must not take."""
    keys = {"policy", "launch", "candidate"}
    if settings.launch or settings.learn == "none":
        keys |= {"episodes", "test_episodes", "careful"}
    return keys | {"learn"} if settings.learn == "none" else keys
