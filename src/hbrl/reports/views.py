"""What is particular to a task in its report. A built-in one may register a view of its own."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from hbrl.registry import part_of

MOST_SIGNALS = 4
"""How many of its observation's fields a task with no view has drawn."""
EVERY, MOST_WANTED = "all", 40
"""The word that asks for all of the fields, and how many can be asked for."""
PLACE = ("x", "y")
"""An observation that has these fields gets traces."""
CONTACT = "contact"
"""Where this field of such an observation is not zero, the trace is marked with a collision."""

Backdrop = tuple[Any, tuple[float, float, float, float]]
"""An image, and where its left, right, bottom and top are."""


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
    commands: tuple[str, ...] | None = None
    """None takes the columns of a decision that follow `controller`, up to one with a dot."""
    summed: bool = True
    """Whether an episode's reward is the sum over its ticks, and not the mean."""
    backdrop: Callable[[Mapping[str, Any]], Backdrop] | None = None
    """Gives from the constants what lies under the traces of a simulation."""

    def signals_in(self, fields: Sequence[str], wanted: Sequence[str] = ()) -> list[Signal]:
        """Return the signals to draw of an observation: those `wanted`, or else the usual ones."""
        if wanted:
            own = {signal.field: signal for signal in self.signals or ()}
            names = fields[:MOST_WANTED] if EVERY in wanted else dict.fromkeys(wanted)
            return [own.get(name, Signal(name, name)) for name in names if name in fields]
        if self.signals is None:
            traced = PLACE if set(PLACE) < set(fields) else ()
            return [Signal(field, field) for field in fields if field not in traced][:MOST_SIGNALS]
        return [signal for signal in self.signals if signal.field in fields]

    def commands_in(self, columns: Sequence[str]) -> list[str]:
        """Return the command's fields, given the columns of a decision."""
        ends = (place for place, name in enumerate(columns) if "." in name)
        return list(self.commands or columns[1 : next(ends, len(columns))])


def view_of(task: str) -> View:
    """Return a task's view. A user's file gets the plain one."""
    return part_of(task, "view") or View()
