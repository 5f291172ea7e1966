"""`hbrl evaluate`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hbrl.core.errors import InputError, check_finite
from hbrl.core.places import at_home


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
    model: Annotated[
        str | None, typer.Option(metavar="FILE", help="Another SDF, URDF or xacro for Gazebo.")
    ] = None,
    world: Annotated[str | None, typer.Option(metavar="FILE", help="Another world.")] = None,
    episodes: Annotated[
        int | None,
        typer.Option(min=1, max=10_000_000, help="How many episodes, or whole lives."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62 - 1, help="Picks the start states.")] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with each episode's result.")
    ] = False,
) -> None:
    """Score a frozen policy. One seed gives the same starts in the twin and in Gazebo."""
    from hbrl.runs.editing import edited, hand_design_of
    from hbrl.runs.families import family_of, read_policy
    from hbrl.runs.progress import progress_bar
    from hbrl.runs.resolving import from_assignment
    from hbrl.runs.settings import Launch
    from hbrl.tasks import TASKS
    from hbrl.tasks.files import is_file

    is_task = is_file(str(policy)) or (str(policy) in TASKS and not policy.exists())
    stored = hand_design_of(str(policy)) if is_task else read_policy(policy)
    if assignments:
        stored = edited(stored, map(from_assignment, assignments))
    launch = Launch(model=model and str(at_home(model)), world=world and str(at_home(world)))
    with progress_bar("episode") as progress:
        if backend is Backend.gazebo and (in_gazebo := family_of(stored.task).in_gazebo):
            scores = in_gazebo(stored, episodes, seed, progress, launch)
        elif model or world:
            raise InputError(f"--{'model' if model else 'world'}: is for --backend gazebo")
        else:
            scores = stored.evaluate(episodes, seed, progress)
    check_finite(scores, f"{policy}: ")
    scores = {"task": stored.task, "backend": backend.value, "seed": seed} | scores
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        if not isinstance(value, list | dict):
            print(f"{name + ':':<16} {value:{'.3f' if isinstance(value, float) else ''}}")
