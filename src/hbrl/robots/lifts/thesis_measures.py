"""How the thesis's runs are measured and drawn."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.reports.blocks import Block, Chart, Table
from hbrl.reports.control import depth_figure, depth_results
from hbrl.reports.learning import curves_chart
from hbrl.reports.noise import noise_figure
from hbrl.reports.subject import Subject
from hbrl.reproduce.claim import Measure
from hbrl.reproduce.evidence import Evidence
from hbrl.runs.checkpoint import Checkpoint
from hbrl.runs.comparison import estimate, worded
from hbrl.runs.families import start_training
from hbrl.runs.resolving import read_settings
from hbrl.runs.settings import Settings
from hbrl.runs.stint import Mark
from hbrl.runs.subsumption.analyses import control_of, noise_of
from hbrl.runs.subsumption.behaviors import BehaviorSettings
from hbrl.runs.subsumption.learning import Learning
from hbrl.runs.training import Map

SCORES = ("reward", "performance")
"""The thesis's two measures."""


def frozen_share(method: str) -> Measure:
    """Score the last policy, with no exploration, against the hand design."""
    return Measure(
        "Frozen policy's share of the hand design",
        lambda runs: _share(runs, method, [runs.score(method, "learned", key) for key in SCORES]),
    )


def tested_share(method: str) -> Measure:
    """Score the episodes of `without_exploration` against the hand design."""
    return Measure(
        "Share of the hand design in 50 more episodes, with learning and no exploration",
        lambda runs: runs.analysed(method),
    )


def evolved_share(method: str) -> Measure:
    """Score the last generation's lives against the hand design, since the champion is ours."""
    return Measure(
        "Last generation's share of the hand design",
        lambda runs: _share(runs, method, [runs.curve(method, key)[:, -1] for key in SCORES]),
    )


def gain(method: str, over: str) -> Measure:
    """Compare two methods' reward over all generations, seed by seed."""

    def sample(runs: Evidence) -> Floats:
        more = runs.curve(method, "reward") - runs.curve(over, "reward")
        shares: Floats = more.mean(axis=1) / runs.score(method, "hand_design", "reward")
        return shares

    return Measure("Reward gained over all generations, as a share of the hand design's", sample)


ERROR = Measure(
    "Frozen policy's probability of error",
    lambda runs: 1 - runs.score("", "learned", "performance"),
)
CONTROL = Measure(
    "Lowest layer's share of control under random choice: counted, over the formula's",
    lambda runs: runs.analysed("control"),
)


def without_exploration(runs: Evidence, spread: Map) -> dict[str, Any]:
    """Go on with each run for as many episodes again, at ε = 0."""
    shares = {}
    for method, folders in runs.folders.items():
        ends = (Checkpoint(each, read_settings(each.settings)) for each in folders.values())
        shares[method] = list(spread(_go_on, [(each.settings, each.mark) for each in ends]))
    by_run = zip(*shares.values(), strict=True)
    return {"runs": [dict(zip(shares, each, strict=True)) for each in by_run]}


def control_and_noise(runs: Evidence, spread: Map) -> dict[str, Any]:
    """Count control in each run's policy, and relearn the tables from rewards in error."""
    folders = runs.folders[""]
    lowest = [
        control_of(folder.path, "epsilon_greedy", 1.0, seed)["layers"][-1]
        for seed, folder in folders.items()
    ]
    noise = noise_of(folders[min(folders)].path, [], [], len(folders), spread)
    ratios = [{"control": each["controls"] / each["formula"]} for each in lowest]
    return {"runs": ratios, "noise": noise}


def curves(runs: Evidence) -> Iterator[Block]:
    """Draw each method's learning, and tabulate where it ended."""
    subjects = [Subject(_words(method), {}, each) for method, each in runs.histories.items()]
    unit = subjects[0].histories[0].unit
    yield curves_chart(unit, subjects, SCORES, named=len(subjects) > 1, png=True)
    scored = {_words(method) or "learned": (method, "learned") for method in runs.folders}
    scored["hand design"] = next(iter(runs.folders)), "hand_design"
    rows = [
        [name, *(worded(estimate(runs.score(*which, key))) for key in SCORES)]
        for name, which in scored.items()
    ]
    yield Table("The policy that each run saved, frozen", ["method", *SCORES], rows)


def analysis_figures(runs: Evidence) -> Iterator[Block]:
    """Draw the two analyses, as `hbrl analyze` does."""
    control, noise = runs.path / "control.png", runs.path / "noise.png"
    depth_figure(depth_results(layers=10, excited=1.0, times=5.0, plus=0.1), control)
    yield Chart.from_png(control, "The formula's probability of control, against depth.")
    noise_figure(runs.analysis["noise"], noise)
    yield Chart.from_png(
        noise, "Each choice's margin, and learning from rewards that are in error."
    )


def _go_on(end: tuple[Settings, Mark]) -> float:
    """Return the share of what the hand design gets from the same starts."""
    settings, mark = end
    if isinstance(settings, BehaviorSettings):
        settings = settings.changed({"behaviors": settings.behaviors | {"exploration": 0}})
    learner, hand = start_training(settings), Learning(settings)
    mark.put_into(learner)
    totals = []
    for training in (learner, hand):
        rows = [training.advance(step, map) for step in range(mark.done, 2 * mark.done)]
        totals.append([sum(row[key] for row in rows) for key in SCORES])
    return float(np.divide(totals[0], totals[1]).min())


def _share(runs: Evidence, method: str, scores: list[Floats]) -> Floats:
    """Divide reward and performance by the hand design's, and return the lesser of the two."""
    hand = [runs.score(method, "hand_design", key) for key in SCORES]
    lesser: Floats = np.divide(scores, hand).min(axis=0)
    return lesser


def _words(method: str) -> str:
    return method.replace("_", " ").replace("+", " with ")
