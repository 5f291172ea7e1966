"""Who controlled how much, what reward came of it, and whom it suppressed, over a whole bag."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hbrl.reports.blocks import Block, Chart, Table, colour_of, new_figure, short
from hbrl.reports.subject import Recorded, Subject

PANELS = {
    "share": "share of control",
    "mean_reward": "mean reward a tick",
    "total_reward": "total reward",
}


def reward_by_behavior(subject: Subject) -> Iterator[Block]:
    """Give each tick's reward to the controller that decided it."""
    if not subject.bag:
        return
    rows, names = dict(_rows(subject.bag)), subject.bag.paths
    figure = new_figure(0.8 + 0.24 * len(rows))
    places, shades = range(len(rows)), [colour_of(names[each], names) for each in rows]
    panels: Any = figure.subplots(1, len(PANELS), sharey=True)
    for axes, (key, label) in zip(panels, PANELS.items(), strict=True):
        bars = axes.barh(places, [row[key] for row in rows.values()], 0.7, color=shades)
        axes.bar_label(bars, fmt="{:.1%}" if key == "share" else _number, padding=2, fontsize=8)
        axes.axvline(0, color="k", linewidth=0.8)
        axes.use_sticky_edges = key == "share"
        axes.set(xlabel=label, xticks=[], xmargin=0.35)
        axes.tick_params(axis="y", length=0)
        axes.spines[["left", "bottom"]].set_visible(False)
    panels[0].set_yticks(places, [short(row["behavior"], 24) for row in rows.values()])
    panels[0].invert_yaxis()
    caption = "Over the whole bag and all robots. A tick's reward goes to the one that controlled."
    yield Chart.of("reward-by-behavior", caption, figure, rows.values())


def suppression(subject: Subject) -> Iterator[Block]:
    """Tabulate how often each controller kept each other behavior from acting."""
    if not subject.bag or not subject.bag.ticks.suppressed.any():
        return
    ticks, names = subject.bag.ticks, subject.bag.names
    order = subject.bag.ranked(ticks.structures[-1])
    losers = np.flatnonzero(ticks.suppressed.any(axis=(0, 1))).tolist()
    losers.sort(key=order.index)
    rows = []
    for winner in order:
        beaten = ticks.suppressed[ticks.controllers == winner]
        if beaten.any():
            shares = beaten.mean(axis=0)[losers]
            rows.append([names[winner], *(f"{share:.1%}" if share else "" for share in shares)])
    caption = "In what share of its own ticks each controller suppressed each other behavior"
    yield Table(caption, ["controller", *(names[each] for each in losers)], rows)


def _rows(bag: Recorded) -> Iterator[tuple[int, dict[str, Any]]]:
    for index in (x for each in bag.ranked(bag.ticks.structures[-1]) for x in bag.paths_of(each)):
        rewards = bag.ticks.rewards[bag.ticks.paths == index]
        known = rewards[np.isfinite(rewards)]
        if len(rewards):
            yield (
                index,
                {
                    "behavior": bag.paths[index],
                    "ticks": len(rewards),
                    "share": len(rewards) / bag.ticks.controllers.size,
                    "mean_reward": float(known.mean()) if len(known) else np.nan,
                    "total_reward": float(known.sum()) if len(known) else np.nan,
                },
            )


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
