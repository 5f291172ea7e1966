"""How the paper's runs are measured: by their generations, and by fresh lives of their best."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.reports.blocks import Block, Chart
from hbrl.reproduce.evidence import Evidence
from hbrl.robots.camera.compiled_lives import Table, live
from hbrl.robots.camera.figures import TRACED
from hbrl.robots.camera.floor import Floor, build_arena
from hbrl.robots.camera.motion import LONGEST_STEP, Pose
from hbrl.robots.camera.policy_file import LIVES, TrailsFile
from hbrl.robots.camera.retina import POINTS, look
from hbrl.runs.families import read_policy
from hbrl.runs.training import Map

EARLY = 20
"""The first 1/EARLY of a trail's turn is its beginning."""


def fitness(runs: Evidence, key: str, start: float, end: float) -> Floats:
    """Average the `mean` or the `best` fitness between two shares of the generations."""
    curves = runs.curve("", key)
    first, last = (round(share * curves.shape[1]) for share in (start, end))
    means: Floats = curves[:, first:last].mean(axis=1)
    return means


def early_rise(runs: Evidence) -> Floats:
    """Return the share of the mean's whole rise that comes in the first fifth of the run."""
    first = runs.curve("", "mean")[:, 0]
    shares: Floats = (fitness(runs, "mean", 0.15, 0.25) - first) / (last(runs, "mean") - first)
    return shares


def last(runs: Evidence, key: str) -> Floats:
    """Return the fitness in the last tenth of the generations."""
    return fitness(runs, key, 0.9, 1.0)


def late_rise(runs: Evidence, key: str) -> Floats:
    """Return how far fitness rises from the third tenth of the generations to the last."""
    return last(runs, key) - fitness(runs, key, 0.2, 0.3)


def gap(runs: Evidence) -> Floats:
    """Return the best fitness less the mean, in the last tenth of the generations."""
    return last(runs, "best") - last(runs, "mean")


def analyse(runs: Evidence, spread: Map) -> dict[str, Any]:
    """Give the best of each run's last generation fresh lives, and measure them."""
    policies = [(read_policy(folder.path), seed) for seed, folder in runs.folders[""].items()]
    return {"runs": list(spread(_retest, policies))}


def figures(runs: Evidence) -> Iterator[Block]:
    """Show the figures that the set has drawn."""
    first = next(iter(runs.folders[""].values())).path
    yield Chart.from_png(runs.path / "runs.png", "Like figures 3 and 4, with one line a run.")
    yield Chart.from_png(first / "traces.png", "Like figures 5 and 6: a life of the first run.")
    yield Chart.from_png(first / "reinforcers.png", "The reinforcers of the first run.")


def own_picks(picks: Table) -> float:
    """Return the share of picks that go to a trail's own macro action, where each has another.

    `picks` has shape (lives, 2 trails, 3). Either macro action may be the one for either trail.
    """
    straight, crossed = picks[:, 0, 0] + picks[:, 1, 1], picks[:, 0, 1] + picks[:, 1, 0]
    return float(np.maximum(straight, crossed).mean() / 2)


def early_lead(early: Table, late: Table) -> float:
    """Return by how much the macro action that wins later leads the next, from (lives, 3) picks."""
    wins = np.eye(late.shape[1], dtype=bool)[late.argmax(axis=1)]
    return float((early[wins] - np.where(wins, 0, early).max(axis=1)).mean())


def path_measures(floor: Floor, trace: Table) -> dict[str, float]:
    """Measure paths of shape (lives, trails, cycles, 3), on trails that are rectangles."""
    places = trace[..., :2]
    low, high = floor.lines.min(axis=1)[:, None], floor.lines.max(axis=1)[:, None]
    inside = ((low < places) & (places < high)).all(axis=-1)
    lap = round(max(floor.lengths) / LONGEST_STEP)
    outside = ~inside[..., :-lap]
    around = (places - (low + high) / 2) @ np.array([1, 1j])
    turns = np.angle(around[..., 1:] * around[..., :-1].conj())
    return {
        "inside": float(inside.mean()),
        "crosses": float((outside & inside[..., lap:]).sum() / max(outside.sum(), 1)),
        "one_way": float(np.abs(turns.sum(axis=-1)).sum() / np.abs(turns).sum()),
        "on_retina": _on_retina(floor, places),
    }


def _on_retina(floor: Floor, places: Table) -> float:
    """Return the share of the retina on the targets' trail. The heading is the last step's."""
    x, y = np.moveaxis(places, -1, 0)
    heading = np.arctan2(np.diff(y), np.diff(x))
    seen = np.zeros((POINTS, heading.size), np.uint32)
    look(build_arena(floor), Pose(x[..., 1:].ravel(), y[..., 1:].ravel(), heading.ravel()), seen)
    colours = np.arange(1, floor.trails + 1)[:, None]
    return float((seen.reshape(POINTS, *heading.shape) == colours).mean())


def _retest(run: tuple[TrailsFile, int]) -> dict[str, float]:
    policy, seed = run
    constants, genes = policy.trails_constants(), np.array(policy.reinforcers)
    lives = live(constants, seed, range(LIVES), genes, traced=TRACED)
    # A shorter adulthood starts in just the same way.
    young = constants.changed({"adulthood": constants.adulthood // EARLY})
    early = live(young, seed, range(LIVES), genes)
    untaught = live(constants, seed, range(LIVES), genes[:0])
    return path_measures(constants.load_floor(), lives.trace) | {
        "worst": float(lives.fitness.min()),
        "best": float(lives.fitness.max()),
        "luck": float(lives.fitness.max() - lives.fitness.mean()),
        "above_par": float((lives.fitness > 1).mean()),
        "useful": float((lives.fitness - untaught.fitness).mean()),
        "own_picks": own_picks(lives.picks),
        "early_lead": early_lead(early.picks[:, 0], lives.picks[:, 0]),
    }
