"""`rings`: 50 × 50 cells in four nested rings, with one behavior for each ring.

Behavior b is active in ring b and in all the rings inside it, so the one best structure has the
innermost on top: 3, 2, 1, 0.
"""

from typing import Annotated

from pydantic import Field

from hbrl.core.behavior import Behavior
from hbrl.core.schema import Whole
from hbrl.core.task import Constants
from hbrl.tasks.grid.cells import Cell, cell_table, cell_task

SIDE, RINGS = 50, 4


class RingsConstants(Constants):
    """How many actions there are."""

    actions: Annotated[Whole, Field(ge=2, le=RINGS)] = 2
    """The thesis learns structures with 2, and behaviors with 4."""


def ring(cell: Cell) -> int:
    """Count how many of 3, 7 and 12 the distance to the border reaches."""
    distance = min(cell.x, cell.y, SIDE - 1 - cell.x, SIDE - 1 - cell.y)
    return int(distance >= 3) + int(distance >= 7) + int(distance >= 12)


def right_action(cell: Cell, c: RingsConstants) -> int:
    """Return the ring's number, modulo the number of actions."""
    return ring(cell) % c.actions


def _behavior(own: int) -> Behavior:
    def action(_cell: Cell, c: RingsConstants) -> int:
        return own % c.actions

    def rule(cell: Cell, c: RingsConstants) -> int | None:
        return action(cell, c) if ring(cell) >= own else None

    words = f"action = {own} mod actions"
    rule.__doc__ = f"When ring ≥ {own}, {words}."
    return Behavior(f"ring_{own}", rule, cell_table(SIDE, words, action))


TASK = cell_task("rings", SIDE, RingsConstants(), right_action, tuple(map(_behavior, range(RINGS))))
