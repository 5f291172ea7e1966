"""`hbrl evaluate`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hbrl.core.errors import InputError, check_finite
from hbrl.core.places import at_home

if TYPE_CHECKING:
    from hbrl.runs.policy_file import PolicyFile

PolicyArgument = Annotated[
    Path, typer.Argument(help="A policy file, a run's folder, or a task for its hand design.")
]
ChangesOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change its structure, or a constant."),
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**62 - 1, help="Picks the start states.")]


class Backend(StrEnum):
    """Where a policy can be scored."""

    twin = "twin"
    gazebo = "gazebo"


def evaluate(
    policy: PolicyArgument,
    assignments: ChangesOption = None,
    backend: Annotated[Backend, typer.Option(help="Where to run it.")] = Backend.twin,
    model: Annotated[
        str | None, typer.Option(metavar="FILE", help="Another SDF, URDF or xacro for Gazebo.")
    ] = None,
    world: Annotated[str | None, typer.Option(metavar="FILE", help="Another world.")] = None,
    episodes: Annotated[
        int | None,
        typer.Option(min=1, max=10_000_000, help="How many episodes, or whole lives."),
    ] = None,
    seed: SeedOption = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with each episode's result.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Record the worst episodes there, for `hbrl report`."),
    ] = None,
    count: Annotated[
        int | None, typer.Option("--worst", min=1, help="How many to record; by default 5.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="MEASURE", help="Pick them by this, and not by reward.")
    ] = None,
) -> None:
    """Score a frozen policy. One seed gives the same starts in the twin and in Gazebo."""
    from hbrl.runs.families import family_of
    from hbrl.runs.progress import progress_bar
    from hbrl.runs.settings import Launch

    stored, worst = named_policy(policy, assignments), None
    if out is not None:
        from hbrl.reports.worst_episodes import WORST, WorstEpisodes

        worst = WorstEpisodes(stored, out, count or WORST, by or "reward")
    elif count or by:
        raise InputError(f"--{'worst' if count else 'by'}: needs --out, the folder to record in")
    files = {key: str(at_home(x)) for key, x in {"model": model, "world": world}.items() if x}
    launch = Launch.read({"backend": backend.value} | files)
    with progress_bar("episode") as progress:
        if backend is Backend.gazebo and (in_gazebo := family_of(stored.task).in_gazebo):
            keeping = {"keep": worst.offer} if worst else {}
            scores = in_gazebo(stored, episodes, seed, progress, launch, **keeping)
        elif files:
            raise InputError(f"--{next(iter(files))}: is for --backend gazebo")
        else:
            scores = stored.evaluate(episodes, seed, progress)
        check_finite(scores, f"{policy}: ")
        if worst:
            if backend is Backend.twin:
                worst.replay(scores, seed)
            scores["recorded"] = str(worst.save(scores, seed, launch).path)
    scores = {"task": stored.task, "backend": backend.value, "seed": seed} | scores
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        if not isinstance(value, list | dict):
            print(f"{name + ':':<16} {value:{'.3f' if isinstance(value, float) else ''}}")


def named_policy(path: Path, assignments: list[str] | None) -> "PolicyFile":
    """Read a policy, or a task's hand design, with the changes of `--set`."""
    from hbrl.runs.editing import edited, hand_design_of
    from hbrl.runs.families import read_policy
    from hbrl.runs.resolving import from_assignment
    from hbrl.tasks import TASKS
    from hbrl.tasks.files import is_file

    is_task = is_file(str(path)) or (str(path) in TASKS and not path.exists())
    stored = hand_design_of(str(path)) if is_task else read_policy(path)
    return edited(stored, map(from_assignment, assignments)) if assignments else stored
