"""What episodes show about the structures that were not run.

Every tick logs every behavior's proposal. So an episode tells which layers its structure could do
without, and which changes to it would have altered a command. No other change is worth an episode.
"""

import numpy as np

from hbrl.core.arrays import Floats, Integers, borrowed
from hbrl.core.compiling import compiled
from hbrl.core.experience import NO_ACTION, NOBODY, Experience
from hbrl.subsumption.structure.search import Problem, Structure

Footprint = dict[int, int]
"""Each layer that has decided a tick (or NOBODY), and its *rivals* as a set of bits: the behaviors
that proposed another command at such a tick."""


def footprint(structure: Structure, experience: Experience, problem: Problem) -> Footprint:
    """Read the footprint of one episode of a structure."""
    rivals = np.full(experience.choices.shape[2] + 1, -1)
    layers = np.array([*problem.pinned, *structure], dtype=np.int64)
    _mark(rivals, layers, len(problem.pinned), experience)
    free = sum(1 << behavior for behavior in problem.free)
    return {each: int(rivals[each]) & free for each in (*structure, NOBODY) if rivals[each] >= 0}


def joined(first: Footprint, second: Footprint) -> Footprint:
    """Return the footprint of both sets of episodes."""
    return {each: first.get(each, 0) | second.get(each, 0) for each in first | second}


def pruned(structure: Structure, seen: Footprint) -> Structure:
    """Keep the layers that decided. Alone, they would have given the very same commands."""
    return tuple(layer for layer in structure if layer in seen)


def repeats(structure: Structure, seen: Footprint) -> bool:
    """Say if a structure has every decider above all its rivals, and so gives the same commands."""
    above, found = 0, 0
    for layer in (*structure, NOBODY):
        if layer in seen:
            if seen[layer] & above:
                return False
            found += 1
        above |= 0 if layer == NOBODY else 1 << layer
    return found == len(seen)


def mark(rivals: Integers, layers: Integers, pinned: int, experience: Experience) -> None:
    """Fill `rivals[decider]`, which is -1 for a layer that never decided; the last is NOBODY's."""
    experience, layers = borrowed((experience, layers))
    ticks, robots, behaviors = experience.choices.shape
    activity = np.zeros(behaviors, np.int64)
    for tick in range(ticks):
        for robot in range(robots):
            for behavior in range(behaviors):
                activity[behavior] += experience.choices[tick, robot, behavior] != NO_ACTION
    for tick in range(ticks):
        for robot in range(robots):
            active, proposals = experience.choices[tick, robot], experience.proposals[tick, robot]
            if _decider(layers[:pinned], active, proposals, activity) == NOBODY:
                decider = _decider(layers[pinned:], active, proposals, activity)
                bits = max(rivals[decider], 0)
                for other in range(behaviors):
                    if active[other] and (decider == NOBODY or _differ(proposals, decider, other)):
                        bits |= 1 << other
                rivals[decider] = bits


def _decider(layers: Integers, active: Integers, proposals: Floats, activity: Integers) -> int:
    """Of the top active layers that agree, credit the most often active: it can do for the rest."""
    decider = NOBODY
    for layer in layers:
        if active[layer]:
            if decider != NOBODY and _differ(proposals, decider, layer):
                break
            if decider == NOBODY or activity[layer] > activity[decider]:
                decider = layer
    return decider


def _differ(proposals: Floats, first: int, second: int) -> bool:
    for field in range(proposals.shape[1]):
        if proposals[first, field] != proposals[second, field]:
            return True
    return False


_mark = compiled(mark)
