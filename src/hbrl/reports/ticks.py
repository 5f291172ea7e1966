"""A recording's topics, lined up on its decisions. What a lost message held is NaN."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.core.experience import NOBODY
from hbrl.reports.bags.recording import Recording
from hbrl.runs.topics import DECISIONS, OBSERVATIONS, REWARD

MOST_CONTROLLERS = 1000


class Ticks(NamedTuple):
    """One entry for each decision of a policy. Episodes and ticks count from 0."""

    seconds: Floats
    """By the bag's stamps, from its first decision."""
    episodes: Integers
    ticks: Integers
    controllers: NDArray[np.int16]
    """(ticks, robots)."""
    suppressed: NDArray[np.bool_]
    """(ticks, robots, behaviors): in the structure and active, but below the controller."""
    commands: NDArray[np.float32]
    """(ticks, robots, fields)."""
    signals: NDArray[np.float32]
    """(ticks, robots, signals): as they were before the decision."""
    rewards: Floats
    """(ticks, robots): for the decision."""
    versions: Integers
    """The structure's, or -1 where it has no learner."""

    def part(self, which: slice | NDArray[np.bool_]) -> "Ticks":
        """Return some of the ticks."""
        return Ticks(*(each[which] for each in self))  # type: ignore[arg-type]


def line_up(recording: Recording, structure: Sequence[str] | None, length: int | None) -> Ticks:
    """Join decisions with what came before and after.

    Args:
        recording: It has decisions.
        structure: The one that ran, if the recording has no versions of it. None is unknown.
        length: The ticks of an episode. The command to stand still that ends one is left out.
    """
    times, moments = (recording.array(DECISIONS, name) for name in ("times", "moments"))
    controllers, active = (recording.array(DECISIONS, name) for name in ("controllers", "active"))
    versions = np.full(len(times), -1)
    if recording.structures and recording.array(DECISIONS, "versions").size:
        versions = recording.array(DECISIONS, "versions")[:, 0]
    count = active.shape[2]
    suppressed = active & _members(recording, versions, structure)[:, None]
    suppressed &= (controllers[:, :, None] != np.arange(count)) & (controllers != NOBODY)[..., None]
    ticks = Ticks(
        seconds=np.maximum.accumulate(times - times[0]) / 1e9,
        episodes=moments >> 32,
        ticks=moments & 0xFFFFFFFF,
        controllers=controllers,
        suppressed=suppressed,
        commands=recording.array(DECISIONS),
        signals=_at(recording, OBSERVATIONS, moments, (*controllers.shape, len(recording.signals))),
        rewards=_at(recording, REWARD, moments + 1, controllers.shape),
        versions=versions,
    )
    return ticks.part(ticks.ticks != length)


def controller_names(recording: Recording) -> list[str]:
    """Name each controller by its number. Nobody comes last, where NOBODY indexes it."""
    controllers = recording.array(DECISIONS, "controllers")
    if controllers.min(initial=0) < NOBODY or controllers.max(initial=0) >= MOST_CONTROLLERS:
        raise InputError(f"{DECISIONS}: a controller is not from -1 to {MOST_CONTROLLERS - 1}")
    count = max(len(recording.behaviors), controllers.max(initial=NOBODY) + 1)
    return [recording.view.name_of(each, recording.behaviors) for each in (*range(count), NOBODY)]


def _members(
    recording: Recording, versions: Integers, structure: Sequence[str] | None
) -> NDArray[np.bool_]:
    """Tell for each tick which behaviors had a layer. The others propose too, to no effect."""
    names = recording.behaviors
    fixed = [place for place, name in enumerate(names) if structure is None or name in structure]
    used, places = np.unique(versions, return_inverse=True)
    table = np.zeros((len(used), len(names)), np.bool_)
    for row, version in zip(table, used.tolist(), strict=True):
        row[[each for each in recording.structures.get(version, fixed) if each < len(names)]] = True
    return table[places]


def _at(recording: Recording, topic: str, moments: Integers, shape: tuple[int, ...]) -> Any:
    if not recording.has(topic):
        return np.full(shape, np.nan, np.float32)
    own, values = recording.array(topic, "moments"), recording.array(topic)
    if values.shape[1:] != shape[1:]:
        raise InputError(f"{topic}: has {values.shape[1]} robots, where decisions have {shape[1]}")
    places = np.searchsorted(own, moments).clip(max=len(own) - 1)
    found = values[places]
    found[own[places] != moments] = np.nan
    return found
