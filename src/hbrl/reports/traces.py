"""Where mobile robots went, by the x and y that they observed."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from hbrl.core.errors import HbrlError
from hbrl.reports.blocks import Block, Chart, colour_of, new_figure, short
from hbrl.reports.subject import Recorded, Subject
from hbrl.reports.views import Backdrop

TRACED = 2000
"""The most ticks in each panel."""
MOST_ROBOTS = 6


def traces(subject: Subject) -> Iterator[Block]:
    """Colour the start, the middle and the end of the path by who controlled."""
    if not (subject.bag and np.isfinite(subject.bag.ticks.places).any()):
        return
    ticks, names, backdrop = subject.bag.ticks, subject.bag.names, _backdrop(subject, subject.bag)
    count = min(3, -(-len(ticks.seconds) // TRACED))
    starts = np.linspace(0, max(len(ticks.seconds) - TRACED, 0), count).astype(int).tolist()
    figure, handles, rows = new_figure(3.0 if count == 3 else 4.0), {}, {}
    panels: Any = figure.subplots(1, count, squeeze=False, sharex=True, sharey=True)[0]
    for axes, start in zip(panels, starts, strict=True):
        part = ticks.part(slice(start, start + TRACED))
        places, controllers = part.places[:, :MOST_ROBOTS], part.controllers[:, :MOST_ROBOTS]
        if backdrop:
            axes.imshow(backdrop[0], extent=backdrop[1], alpha=0.25)
        for each in np.unique(controllers).tolist():
            style = {"color": colour_of(names[each], names), "markersize": 2}
            (handles[each],) = axes.plot(*places[controllers == each].T, ".", **style)
        title = f"{part.seconds[0]:,.0f} to {part.seconds[-1]:,.0f} s"
        axes.set(title=title, xlabel="x", aspect="equal")
        for (at, robot), each in np.ndenumerate(controllers):
            x, y = places[at, robot]
            row = {"seconds": part.seconds[at], "robot": robot, "x": x, "y": y}
            rows[start + at, robot] = row | {"controller": names[each]}
    panels[0].set_ylabel("y")
    labels = [short(names[each]) for each in handles]
    figure.legend(handles.values(), labels, loc="outside lower center", ncols=4, markerscale=5)
    yield Chart.of("traces", "The path, in the colour of who controlled.", figure, rows.values())


def _backdrop(subject: Subject, bag: Recorded) -> Backdrop | None:
    """Real odometry has an origin of its own, and a floor's file may be elsewhere."""
    draw, constants = bag.recording.view.backdrop, subject.settings.get("constants")
    if draw and isinstance(constants, dict) and subject.setting("launch", "backend") != "hardware":
        with suppress(HbrlError):
            return draw(constants)
    return None
