"""`grid`: 5 × 5 cells and seven actions, with one behavior for each action."""

from hbrl.core.behavior import Behavior
from hbrl.core.task import Constants, Ticks
from hbrl.tasks.grid.cells import Cell, cell_table, cell_task

SIDE, ACTIONS = 5, 7


class GridConstants(Constants):
    """An episode shows as many cells as there are."""

    ticks: Ticks = SIDE * SIDE


def right_action(cell: Cell, _c: GridConstants) -> int:
    """Return (x + 2y) mod 7."""
    return int(cell.x + 2 * cell.y) % ACTIONS


def _behavior(action: int) -> Behavior:
    def rule(cell: Cell, c: GridConstants) -> int | None:
        return action if right_action(cell, c) == action else None

    words = f"action = {action}"
    rule.__doc__ = f"When (x + 2y) mod {ACTIONS} = {action}, {words}."
    return Behavior(f"act_{action}", rule, cell_table(SIDE, words, lambda _cell, _c: action))


TASK = cell_task("grid", SIDE, GridConstants(), right_action, tuple(map(_behavior, range(ACTIONS))))
