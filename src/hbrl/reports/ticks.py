"""A recording's topics, lined up on its decisions. What a lost message held is NaN."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.bags.topics import DECISIONS, OBSERVATIONS, REWARD
from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.core.experience import NOBODY
from hbrl.reports.recording import Order, Recording

MOST_CONTROLLERS = 1000
NOBODY_NAME = "(nobody)"


class Ticks(NamedTuple):
    """One entry for each decision of a policy. Episodes and ticks count from 0."""

    seconds: Floats
    """By the bag's stamps, from its first decision."""
    episodes: Integers
    ticks: Integers
    controllers: NDArray[np.int16]
    """(ticks, robots)."""
    paths: NDArray[np.int16]
    """(ticks, robots): the paths of control, which are the controllers unless policies nest."""
    suppressed: NDArray[np.bool_]
    """(ticks, robots, behaviors): in the structure and active, but below the controller."""
    commands: NDArray[np.float32]
    """(ticks, robots, fields)."""
    signals: NDArray[np.float32]
    """(ticks, robots, signals): as they were before the decision."""
    places: NDArray[np.float32]
    """(ticks, robots, fields): whichever the robots sense of x and y, and then of contact."""
    rewards: Floats
    """(ticks, robots): for the decision."""
    structures: Integers
    """Indices into the `orders` that `line_up` gives."""

    def part(self, which: slice | NDArray[np.bool_]) -> "Ticks":
        """Return some of the ticks."""
        return Ticks(*(each[which] for each in self))  # type: ignore[arg-type]


def line_up(
    recording: Recording, first: Order | None, length: int | None
) -> tuple[Ticks, list[Order | None]]:
    """Join decisions with what came before and after, and list the structures that made them.

    Args:
        recording: It has decisions.
        first: The structure that decides until a learner or a user gives one. None is unknown.
        length: The ticks of an episode. The command to stand still that ends one is left out.
    """
    times, moments = (recording.array(DECISIONS, name) for name in ("times", "moments"))
    controllers, active = (recording.array(DECISIONS, name) for name in ("controllers", "active"))
    orders, structures = _structures(recording, first)
    behaviors = np.arange(active.shape[2])
    # Behaviors outside the structure propose too, to no effect.
    members = [np.isin(behaviors, behaviors if order is None else order) for order in orders]
    suppressed = active & np.array(members)[structures, None]
    suppressed &= (controllers[..., None] != behaviors) & (controllers[..., None] != NOBODY)
    team = controllers.shape
    ticks = Ticks(
        seconds=np.maximum.accumulate(times - times[0]) / 1e9,
        episodes=moments >> 32,
        ticks=moments & 0xFFFFFFFF,
        controllers=controllers,
        paths=recording.array(DECISIONS, "paths"),
        suppressed=suppressed,
        commands=recording.array(DECISIONS),
        signals=_at(recording, OBSERVATIONS, "values", moments, (*team, 0)),
        places=_at(recording, OBSERVATIONS, "places", moments, (*team, 0)),
        rewards=_at(recording, REWARD, "values", moments + 1, team),
        structures=structures,
    )
    return ticks.part(ticks.ticks != length), orders


def name_of(controller: int, names: Sequence[str]) -> str:
    """Word a decision's `controller`."""
    if controller < 0:
        return NOBODY_NAME
    return names[controller] if controller < len(names) else f"controller {controller}"


def controller_names(recording: Recording, known: Sequence[str]) -> list[str]:
    """Name each controller by its number. Nobody comes last, where NOBODY indexes it."""
    controllers = recording.array(DECISIONS, "controllers")
    if controllers.min(initial=0) < NOBODY or controllers.max(initial=0) >= MOST_CONTROLLERS:
        raise InputError(f"{DECISIONS}: a controller is not from -1 to {MOST_CONTROLLERS - 1}")
    count = max(len(known), controllers.max(initial=NOBODY) + 1)
    return [name_of(each, known) for each in (*range(count), NOBODY)]


def _structures(recording: Recording, first: Order | None) -> tuple[list[Order | None], Integers]:
    """Give each decision its learner's version, or if it has none, the last policy loaded."""
    moments, versions = (recording.array(DECISIONS, name) for name in ("moments", "versions"))
    numbers: dict[Order | None, int] = {}

    def numbered(orders: Sequence[Order | None]) -> Integers:
        return np.array([numbers.setdefault(order, len(numbers)) for order in orders])

    loads = sorted(recording.loaded)
    given = numbered([first, *(recording.loaded[moment] for moment in loads)])
    structures = given[np.searchsorted(loads, moments, side="right")]
    if recording.structures and versions.size:
        used, places = np.unique(versions[:, 0], return_inverse=True)
        learned = numbered([recording.structures.get(each) for each in used.tolist()])
        structures = np.where(versions[:, 0] >= 0, learned[places], structures)
    return list(numbers), structures


def _at(
    recording: Recording, topic: str, name: str, moments: Integers, blank: tuple[int, ...]
) -> Any:
    if not recording.has(topic, name):
        return np.full(blank, np.nan, np.float32)
    own, values = recording.array(topic, "moments"), recording.array(topic, name)
    if values.shape[1] != blank[1]:
        raise InputError(f"{topic}: has {values.shape[1]} robots, where decisions have {blank[1]}")
    places = np.searchsorted(own, moments).clip(max=len(own) - 1)
    found = values[places]
    found[own[places] != moments] = np.nan
    return found
