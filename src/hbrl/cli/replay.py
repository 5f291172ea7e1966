"""`hbrl replay`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hbrl.cli.options import NamespaceOption

if TYPE_CHECKING:
    from hbrl.reports.replay import Choice, Outcome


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
    namespace: NamespaceOption = None,
) -> None:
    """Show where a policy decides otherwise on recorded sensors.

    Without --policy, any difference ends it with status 1.
    """
    from hbrl.reports.replay import replay_bag
    from hbrl.reports.run_bag import RunBag
    from hbrl.runs.progress import compile_notice

    run = RunBag(bag, namespace)
    with compile_notice():
        outcome = replay_bag(run, policy, task, listed)
    for note in run.notes:
        print(f"{bag}: {note}", file=sys.stderr)
    print("\n".join(_worded(outcome, "The bag's own policy" if policy is None else str(policy))))
    if outcome.different and policy is None:
        raise typer.Exit(1)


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
        lines += _table(["recorded", "replayed", "robots' ticks"], changes)
    if outcome.stretches:
        rows = [
            [
                f"{each.seconds:.3f}",
                str(each.episode + 1),
                str(each.first) + f"-{each.last}" * (each.last > each.first),
                str(each.robot),
                *map(_choice, (each.recorded, each.replayed)),
            ]
            for each in outcome.stretches
        ]
        lines += _table(["seconds", "episode", "ticks", "robot", "recorded", "replayed"], rows)
    if more := outcome.stretch_count - len(outcome.stretches):
        lines.append(f"{more:,} more stretches are not listed; --list N lists N.")
    return lines


def _choice(choice: "Choice") -> str:
    return f"{choice.controller} ({', '.join(f'{value:.4g}' for value in choice.command)})"


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    # Names come from the bag, and must not steer the terminal.
    cells = [[cell if cell.isprintable() else ascii(cell) for cell in row] for row in (head, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)]
