"""What is particular to a task in its report. A new task is one entry here, or needs none."""

from collections.abc import Sequence
from typing import NamedTuple

NOBODY_NAME = "(nobody)"
MOST_SIGNALS = 4
"""How many of its observation's fields a task with no view has drawn."""


class Signal(NamedTuple):
    """A field of the observation to draw against time."""

    field: str
    label: str
    mark: str = ""
    """The constant to draw as a level."""
    shared: bool = False
    """Whether every robot senses the same."""


class View(NamedTuple):
    """How to show a task's bag."""

    signals: tuple[Signal, ...] | None = None
    """None takes the observation's first fields."""
    controller: str = "controller {}"
    """Words a controller's number, from 1, where the decisions name no behaviors."""

    def signals_in(self, fields: Sequence[str]) -> list[Signal]:
        """Return the signals that an observation of these fields has."""
        if self.signals is None:
            return [Signal(field, field) for field in fields[:MOST_SIGNALS]]
        return [signal for signal in self.signals if signal.field in fields]

    def name_of(self, controller: int, behaviors: Sequence[str]) -> str:
        """Word a decision's `controller`."""
        if controller < 0:
            return NOBODY_NAME
        named = controller < len(behaviors)
        return behaviors[controller] if named else self.controller.format(controller + 1)


VIEWS = {
    "lifting": View(
        (Signal("height", "height (m)", "goal"), Signal("tilt", "tilt (°)", "tilted", shared=True))
    ),
    "trails": View((), "macro action {}"),
}
"""By a built-in task's name up to its first hyphen."""


def view_of(task: str) -> View:
    """Return a task's view. A user's file, which has a suffix, gets the plain one."""
    return View() if "." in task else VIEWS.get(task.partition("-")[0], View())
