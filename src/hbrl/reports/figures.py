"""The figures that a finished run leaves in its folder."""

from pkgutil import resolve_name

from hbrl.runs.run import Run

FIGURES = {"trails": "hbrl.reports.trails:draw"}
"""By task: a function of the run's folder, its policy and its seed."""


def draw_figures(run: Run) -> None:
    """Draw a finished run's figures, if its task has any."""
    if run.settings.task in FIGURES:
        draw = resolve_name(FIGURES[run.settings.task])
        draw(run.folder, run.training.policy(), run.settings.seed)
