"""Which of a bag's episodes went worst, and which part of the bag is drawn closely."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hbrl.core.errors import InputError
from hbrl.reports.blocks import Block, Table
from hbrl.reports.subject import Subject
from hbrl.reports.ticks import Ticks

LISTED = 10


class Window(NamedTuple):
    """The part of a bag to look at closely. With neither, it is the worst whole episode."""

    episode: int | None = None
    """From 1, as in metrics.csv."""
    seconds: tuple[float, float] | None = None


def chosen(subject: Subject, ticks: Ticks, window: Window) -> tuple[Ticks, str]:
    """Return the ticks in a window, and a title for them."""
    if window.seconds is not None:
        start, end = window.seconds
        which, title = (start <= ticks.seconds) & (ticks.seconds <= end), f"{start:g} to {end:g} s"
        problem = f"--seconds: nothing was decided from {title}; the bag runs from 0 to"
        problem += f" {ticks.seconds[-1]:g} s"
    else:
        ranked, recorded = _worst_first(subject, ticks), np.unique(ticks.episodes) + 1
        episode = window.episode or next(iter(ranked), int(recorded[-1]))
        which, title = ticks.episodes == episode - 1, f"Episode {episode:,}"
        if len(ranked) > 1 and episode == next(iter(ranked)):
            among = subject.evaluation.episodes if subject.evaluation else len(ranked)
            title += f", the worst of {among:,}"
        few = len(recorded) <= LISTED and np.ptp(recorded) >= len(recorded)
        choices = ", ".join(map(str, recorded)) if few else f"{recorded[0]} to {recorded[-1]}"
        problem = f"--episode: {episode} is not in the bag; choose from {choices}"
    if not which.any():
        raise InputError(f"{subject.name}: {problem}")
    return ticks.part(which), title


def worst_episodes(subject: Subject) -> Iterator[Block]:
    """List the worst episodes, so that the reader can ask for another."""
    if not subject.bag or len(ranked := _worst_first(subject, subject.bag.ticks)) < 2:
        return
    names, rows = [*next(iter(ranked.values()))], [*ranked.items()][:LISTED]
    cells = [[f"{number:,}", *(f"{row.get(x, np.nan):.4g}" for x in names)] for number, row in rows]
    if found := subject.evaluation:
        means = (f"{found.mean.get(name, np.nan):.4g}" for name in names)
        cells.append([f"mean of all {found.episodes:,}", *means])
    caption = f"The worst episodes by {found.by if found else 'reward'}; --episode N draws another"
    yield Table(caption, ["episode", *names], cells)


def _worst_first(subject: Subject, ticks: Ticks) -> dict[int, dict[str, float]]:
    """Return the scores of each episode that ran to its end, by its number from 1."""
    if subject.evaluation:
        return {int(row["episode"]): _scores(row) for row in subject.evaluation.worst}
    numbers, firsts, sizes = np.unique(ticks.episodes, return_index=True, return_counts=True)
    rewards = ticks.rewards.mean(axis=1)
    known = np.add.reduceat(np.isfinite(rewards), firsts, dtype=np.int64)
    whole = (ticks.ticks[firsts + sizes - 1] == ticks.ticks.max()) & (known > 0)
    means = np.add.reduceat(np.nan_to_num(rewards), firsts)[whole] / known[whole]
    summed = subject.recording is None or subject.recording.view.summed
    totals = means * (ticks.ticks.max() + 1 if summed else 1)
    order = np.argsort(totals, kind="stable")
    return {int(numbers[whole][each]) + 1: {"reward": float(totals[each])} for each in order}


def _scores(row: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in row.items() if name != "episode"}
