"""`hbrl replay`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hbrl.cli.options import AssignmentsOption, NamespaceOption
from hbrl.cli.tables import table
from hbrl.core.errors import InputError

if TYPE_CHECKING:
    from hbrl.reports.replay import Outcome
    from hbrl.reports.sensor_ticks import SensorTicks


def replay(
    bag: Annotated[Path, typer.Argument(metavar="BAG", help="A bag, or a run's folder.")],
    policy: Annotated[
        Path | None,
        typer.Option(help="A policy file or a run's folder; by default the bag's own versions."),
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="The task's file, if the bag is of a task of your own.")
    ] = None,
    listed: Annotated[
        int, typer.Option("--list", min=0, help="How many stretches of differences to list.")
    ] = 20,
    assignments: AssignmentsOption = None,
    namespace: NamespaceOption = None,
) -> None:
    """Show where a policy decides otherwise on recorded sensors.

    Without --policy, any difference ends it with status 1. On a plain bag of a robot's sensors, it
    shows what the policy would have done.
    """
    from hbrl.reports.replay import replay_bag
    from hbrl.reports.sensor_ticks import sensor_ticks
    from hbrl.reports.sources import Source
    from hbrl.runs.progress import compile_notice
    from hbrl.runs.resolving import from_assignment

    source, failed = Source(bag, namespace), False
    with compile_notice():
        if source.run is None:
            ticks = sensor_ticks(source, task, policy, [*map(from_assignment, assignments or ())])
            lines = _on_sensors(ticks, str(policy or "The hand design"), listed)
        elif assignments:
            raise InputError(f"--set: is for a plain bag; {bag} holds a run, with its own settings")
        else:
            outcome = replay_bag(source.run, policy, task, listed)
            lines = _worded(outcome, str(policy or "The bag's own policy"))
            failed = bool(outcome.different) and policy is None
    for note in source.notes:
        print(f"{bag}: {note}", file=sys.stderr)
    print("\n".join(lines))
    if failed:
        raise typer.Exit(1)


def _on_sensors(ticks: "SensorTicks", who: str, listed: int) -> list[str]:
    """Word who would have been in control, and how far from the recorded commands."""
    import numpy as np

    from hbrl.reports.ticks import name_of

    online, (controllers, commands) = ticks.online, ticks.decisions()
    rows, gaps = [], np.abs(commands - ticks.commands)
    known = np.isfinite(gaps).all(axis=2)
    used, counts = np.unique(controllers, return_counts=True)
    for count, each in sorted(zip(counts.tolist(), used.tolist(), strict=True), reverse=True):
        own = gaps[known & (controllers == each)]
        means = [f"{x:.3g}" for x in own.mean(axis=0)] if len(own) else [""] * gaps.shape[2]
        share = f"{count / controllers.size:.1%}"
        rows.append([name_of(each, online.controllers), share, *means * bool(known.any())])
    head = [f"mean gap in {name}" for name in online.command_fields if known.any()]
    lines = [f"{who} decides {len(controllers):,} ticks on the bag's sensors."]
    lines += table(["controller", "share", *head], rows)
    changes = np.argwhere(np.diff(controllers, axis=0, prepend=controllers[:1] - 1))
    rows = [
        [
            f"{ticks.seconds[tick]:.3f}",
            str(robot),
            _choice(name_of(controllers[tick, robot], online.controllers), commands[tick, robot]),
        ]
        for tick, robot in changes[:listed].tolist()
    ]
    lines += table(["seconds", "robot", "takes control"], rows) if rows else []
    if more := len(changes) - len(rows):
        lines.append(f"{more:,} more changes are not listed; --list N lists N.")
    return lines


def _worded(outcome: "Outcome", who: str) -> list[str]:
    count, different = outcome.compared, outcome.different
    lines = [
        f"{who} decides otherwise in {different:,} of {count:,} ticks ({different / count:.1%})."
        if different
        else f"{who} gives all {count:,} recorded decisions."
    ]
    if outcome.skipped:
        lines.append(f"{outcome.skipped:,} more lack their observations or policy in the bag.")
    if different:
        changes = [[*pair, f"{count:,}"] for pair, count in outcome.changes.most_common()]
        lines += table(["recorded", "replayed", "robots' ticks"], changes)
    if outcome.stretches:
        rows = [
            [
                f"{each.seconds:.3f}",
                str(each.episode + 1),
                str(each.first) + f"-{each.last}" * (each.last > each.first),
                str(each.robot),
                _choice(*each.recorded),
                _choice(*each.replayed),
            ]
            for each in outcome.stretches
        ]
        lines += table(["seconds", "episode", "ticks", "robot", "recorded", "replayed"], rows)
    if more := outcome.stretch_count - len(outcome.stretches):
        lines.append(f"{more:,} more stretches are not listed; --list N lists N.")
    return lines


def _choice(controller: str, command: Iterable[float]) -> str:
    return f"{controller} ({', '.join(f'{value:.4g}' for value in command)})"
