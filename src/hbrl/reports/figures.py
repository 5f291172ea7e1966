"""The figures that a finished run leaves in its folder."""

from pkgutil import resolve_name

from hbrl.runs.run import Run

FIGURES = {("trails", "evolution"): "hbrl.reports.trails:draw"}
"""By task and `learn`: a function of the run's folder, its policy and its seed."""


def draw_figures(run: Run) -> None:
    """Draw a finished run's figures, if its task has any."""
    if name := FIGURES.get((run.settings.task, run.settings.learn)):
        draw = resolve_name(name)
        draw(run.folder, run.training.policy(), run.settings.seed)
