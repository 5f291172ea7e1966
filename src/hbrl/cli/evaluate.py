"""`hbrl evaluate`."""

import json
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hbrl.core.errors import check_finite


class Backend(StrEnum):
    """Where a policy can be scored."""

    twin = "twin"
    gazebo = "gazebo"


def evaluate(
    policy: Annotated[
        Path, typer.Argument(help="A policy file, a run's folder, or a task for its hand design.")
    ],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change its structure, or a constant."),
    ] = None,
    backend: Annotated[Backend, typer.Option(help="Where to run it.")] = Backend.twin,
    episodes: Annotated[
        int | None,
        typer.Option(
            min=1, max=10_000_000, help="How many episodes, or for trails how many lives."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62 - 1, help="Picks the start states.")] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with each episode's result.")
    ] = False,
) -> None:
    """Score a frozen policy. One seed gives the same starts in the twin and in Gazebo."""
    from hbrl.gazebo.simulators import open_simulator
    from hbrl.runs.editing import edited, hand_design_of
    from hbrl.runs.families import family_of, read_policy
    from hbrl.runs.progress import progress_bar
    from hbrl.runs.resolving import from_assignment
    from hbrl.tasks import TASKS
    from hbrl.tasks.files import is_file

    is_task = is_file(str(policy)) or (str(policy) in TASKS and not policy.exists())
    stored = hand_design_of(str(policy)) if is_task else read_policy(policy)
    if assignments:
        stored = edited(stored, map(from_assignment, assignments))
    with ExitStack() as stack:
        simulator = None
        if backend is Backend.gazebo:
            constants = family_of(stored.task).constants(stored.task).changed(stored.constants)
            simulator = stack.enter_context(open_simulator(stored.task, constants))
        progress = stack.enter_context(progress_bar("episode"))
        scores = stored.evaluate(episodes, seed, simulator, progress)
    check_finite(scores, f"{policy}: ")
    scores = {"task": stored.task, "backend": backend.value, "seed": seed} | scores
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        if not isinstance(value, list | dict):
            print(f"{name + ':':<17}{value:{'.3f' if isinstance(value, float) else ''}}")
