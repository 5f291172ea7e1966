"""`hbrl.fit`: from bags to a settings file with which the twin matches them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.core.uncertainty import fittables_of
from hbrl.fitting.drives import UNUSED, read_drives, window_ticks
from hbrl.fitting.estimates import Estimate, estimate
from hbrl.fitting.prediction import Predictor, motion_model_of
from hbrl.fitting.settings_file import check_free, fitted_text, with_recorded
from hbrl.reports.sources import Source, for_any_backend
from hbrl.runs.folder import replace_bytes, replace_text
from hbrl.runs.resolving import Given, from_experiment, resolve
from hbrl.tasks import TASKS, load_task
from hbrl.tasks.blame import blaming
from hbrl.tasks.files import is_file, stem


@dataclass(frozen=True)
class Fit:
    """What some bags say of a task's uncertain constants.

    Attributes:
        constants: Each one's `value`, its 95% interval from `low` to `high`, its value `before`,
            and whether the bags have `told` it.
        errors: For each field, the root mean square error of prediction before and after, on the
            part of the bags that was held out.
        horizon: The seconds for which each prediction runs.
        seconds: How much of the bags shows motion. A quarter of it was held out.
        notes: What else the user should know, such as of gaps.
    """

    constants: dict[str, Estimate]
    errors: dict[str, tuple[float, float]]
    horizon: float
    seconds: float
    notes: list[str]


def fit(
    task: str | Path,
    *bags: str | Path,
    out: str | Path | None = None,
    namespace: str | None = None,
    **settings: Any,
) -> Fit:
    """Find a task's uncertain constants from bags, as `hbrl fit` does, and print nothing.

    Args:
        task: A task's file or name, or a settings file.
        *bags: Runs' folders, or any bags of the robot's topics.
        out: The settings file to write. A picture goes beside it, as a PNG.
        namespace: The robot's, in bags that hold several.
        **settings: Whatever `--set` takes, such as a constant or a topic's name.
    """
    given = [*from_experiment(os.fspath(task)), *(Given(*each) for each in settings.items())]
    with blaming():
        paths = [at_home(each) for each in bags]
        return fit_bags(given, paths, None if out is None else at_home(out), namespace)


def fit_bags(
    given: Sequence[Given], bags: Sequence[Path], out: Path | None, namespace: str | None
) -> Fit:
    """Do the work of `fit`, on settings that are yet to be resolved."""
    if out:
        check_free(out)
    if not bags:
        raise InputError("a fit needs at least one bag")
    given = for_any_backend(given)
    name = resolve(given).task
    if not (is_file(name) or name in TASKS) or not fittables_of(load_task(name).constants):
        raise InputError(f"{stem(name)}: has no constant to fit; declare one with hbrl.uncertain")
    sources = [Source(path, namespace) for path in bags]
    settings = with_recorded(given, name, next((x for x in sources if x.settings), sources[0]))
    task = load_task(name).configured(settings.constants)
    if (robot := task.wired(task.hardware.read(settings.hardware or {}))) is None:
        raise InputError(f"{stem(name)}: has no robot; give it an hbrl.Robot with a state_of")
    model = motion_model_of(task, robot)
    drives = read_drives(sources, task, robot, model)
    predictor, where = Predictor(task, robot, model, drives), f"{', '.join(map(str, bags))}: "
    decisive = [model.fields.index(each) for each in model.decisive]
    found = estimate(predictor, task.constants, decisive, where)

    # The errors are those of the twin as it trains, in whole ticks.
    commands = drives.commands.mean(axis=1, keepdims=True)
    fitted = {key: each.value for key, each in found.constants.items()}
    before, after = (predictor.errors(x | found.noise, commands=commands) for x in ({}, fitted))
    sizes = (np.sqrt(np.mean(x[drives.held_out] ** 2, axis=(0, 1))) for x in (before, after))
    dt = task.constants.dt
    if out:
        from hbrl.fitting.picture import picture

        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            replace_text(out, fitted_text(settings, found.constants, out))
            replace_bytes(out.with_suffix(".png"), picture(drives, before, after, model.fields, dt))
        except OSError as error:
            raise InputError(f"--out: {out}: {error.strerror}") from None
    notes = [f"{each.path}: {note}" for each in sources for note in each.notes] + found.notes
    if missed := ", ".join(model.fields[each] for each in found.missed):
        notes.append(
            f"The fitted twin still predicts {missed} badly. The robot differs from it in a way"
            " that these constants do not cover, so do not trust their intervals."
        )
    return Fit(
        constants=found.constants,
        errors=dict(zip(model.fields, zip(*(x.tolist() for x in sizes), strict=True), strict=True)),
        horizon=window_ticks(task) * dt,
        seconds=int(np.sum(drives.blocks != UNUSED)) * dt,
        notes=notes,
    )
