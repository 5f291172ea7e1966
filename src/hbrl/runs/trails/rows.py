"""The camera robot's observations and decisions, as the rows that nodes exchange."""

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.lanes import Rows
from hbrl.macro.decision import Action, Decision
from hbrl.tasks.trails.driving import Place, Twist
from hbrl.tasks.trails.retina import POINTS, encode

OBSERVATION_FIELDS = (*Place._fields, *(f"retina_{point}" for point in range(POINTS)))
"""Only the critic reads the place. The policy sees the retina alone."""
DECISION_FIELDS = (
    "controller",
    *Twist._fields,
    "preference",
    *(f"{part}.{field}" for part in ("intended", "action") for field in Action._fields),
)


def observation_row(place: Place, retina: Integers) -> Floats:
    """Make an observation from where the robot is and the colours that it sees."""
    return np.concatenate([place, retina])[None]


def place_in(observation: Floats) -> Place:
    """Return where the robot was."""
    return Place(*observation[0, : len(Place._fields)].tolist())


def inputs_in(observation: Floats, trails: int) -> Rows:
    """Return the retina's inputs, shape (inputs, 1)."""
    return encode(observation[0, len(Place._fields) :], trails)


def decision_row(controller: int, decision: Decision, dt: float) -> Floats:
    """Lay a decision out, with the twist that carries it out in `dt` seconds."""
    numbers = np.concatenate([decision.preference, *decision.intended, *decision.action])
    return np.array([[controller, *Twist.of(decision.action, dt), *numbers.tolist()]])


def decision_in(row: Floats) -> Decision:
    """Undo `decision_row`."""
    preference, *numbers = row[0, 1 + len(Twist._fields) :, None].astype(np.float32)
    macro = row[0, :1].astype(np.uint32)
    return Decision(macro, preference, Action(*numbers[:2]), Action(*numbers[2:]))
