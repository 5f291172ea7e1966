"""An animation of one episode of the twin."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from PIL import Image

from hbrl.api import Policy, load_policy
from hbrl.core.errors import InputError
from hbrl.core.randomness import TESTS, mix
from hbrl.reports.blocks import colour_of, new_figure
from hbrl.reports.run_charts import draw_map
from hbrl.reports.ticks import NOBODY_NAME
from hbrl.robots.mobile.tasks import MobileTask
from hbrl.subsumption.episode import world_stream
from hbrl.tasks.blame import blaming

FRAMES, FRAME_MS = 120, 70


def write_animation(path: Path, out: Path, seed: int) -> None:
    """Write a GIF of the policy in a file or a run's folder."""
    policy = load_policy(path)
    if not isinstance(task := policy.task, MobileTask):
        raise InputError(f"{path}: is not a policy of a mobile robot; see `hbrl report`")
    with blaming():
        *frames, last = _frames(policy, task, list(_episode(policy, task, seed)))
    colours = last.quantize(96, Image.Quantize.MAXCOVERAGE)
    first, *others = (
        x.quantize(palette=colours, dither=Image.Dither.NONE) for x in (*frames, last)
    )
    try:
        first.save(out, save_all=True, append_images=others, duration=FRAME_MS, loop=0)
    except OSError as error:
        raise InputError(f"--out: {out}: {error.strerror}") from None


def _episode(policy: Policy, task: MobileTask, seed: int) -> Iterator[tuple[Any, Any, str]]:
    """Yield the state, the observation and the controller of each tick."""
    random, step = world_stream(mix(seed, TESTS), 0), task.runnable(task.step)
    c = task.world_record(random)
    state = task.runnable(task.reset)(random, c)
    for _ in range(c.ticks):
        command, controller = policy.act(seen := task.observe(state, 0, c))
        yield state.copy()[0], seen, controller or NOBODY_NAME
        step(state, np.array([command]), random, c)


def _frames(policy: Policy, task: MobileTask, ticks: list[Any]) -> Iterator[Image.Image]:
    states, observations, controllers = zip(*ticks, strict=True)
    c, names = task.record, task.names(range(len(task.behaviors)))
    path, shades = (
        np.array([x["motion"][:2] for x in states]),
        [colour_of(x, names) for x in controllers],
    )
    figure = new_figure(3.6, 7.0)
    canvas: Any = FigureCanvasAgg(figure)
    axes = figure.subplots()
    draw_map(axes, task.site.occupancy, path, margin=4.0)
    axes.set_axis_off()
    keys = [Line2D([], [], color=colour_of(x, names), lw=3, label=x) for x in policy.structure]
    figure.legend(handles=keys, loc="outside right center", title="top layer first", frameon=False)
    trail, robot = (
        LineCollection([], linewidths=2.5, capstyle="round"),
        Circle((0, 0), c.radius, zorder=3),
    )
    posts = [Circle((0, 0), c.obstacle_radius, color="0.45") for _ in range(c.obstacles)]
    for artist in (trail, robot, *posts):
        axes.add_artist(artist)
    (hits,) = axes.plot([], [], ".", color="tab:red", markersize=2.5)
    (goal,) = axes.plot([], [], "*", color="gold", markeredgecolor="k", markersize=14)
    for tick in np.unique(np.linspace(0, len(states) - 1, FRAMES).astype(int)).tolist():
        state, seen, (x, y, heading, *_) = states[tick], observations[tick], states[tick]["motion"]
        trail.set(segments=np.stack([path[:tick], path[1 : tick + 1]], axis=1), color=shades)
        robot.set(center=(x, y), facecolor=shades[tick], edgecolor="k")
        for post, place in zip(posts, state["obstacles"], strict=False):
            post.set(center=place[:2])
        ends = complex(x, y) + (state["xs"] + 1j * state["ys"]) * np.exp(1j * heading)
        hits.set_data(ends.real, ends.imag)
        goal.set_data([seen.goal_x], [seen.goal_y])
        canvas.draw()
        figure.set_layout_engine("none")
        yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
