"""The faults of a subject's policy: those that `hbrl explain` found, or else that its bag shows."""

from collections.abc import Iterator

import numpy as np

from hbrl.reports.blocks import Block, Words
from hbrl.reports.subject import Recorded, Subject
from hbrl.subsumption.analysis.findings import Finding, dead_layers, dithering_pairs, starved_layers
from hbrl.subsumption.analysis.tally import ControlTally


def findings(subject: Subject) -> Iterator[Block]:
    """List the findings, or say that there are none."""
    if subject.explanation:
        found = subject.explanation.findings
    elif subject.bag:
        found = findings_in(subject.bag, subject)
    else:
        return
    for each in found:
        yield Words(each.text, each.kind.capitalize())
    if not found:
        yield Words("No dead layer, no sign of a wrong order, and no dithering.")


def findings_in(bag: Recorded, subject: Subject) -> list[Finding]:
    """Judge the ticks of the subject's structure, or of the last one if that never ran."""
    named = [[bag.names[x] for x in bag.layers(place)] for place in range(len(bag.orders))]
    own = [place for place in np.unique(bag.ticks.structures) if named[place] == subject.structure]
    place = own[0] if own else bag.ticks.structures[-1]
    ticks, dt = bag.ticks.part(bag.ticks.structures == place), subject.setting("constants", "dt")
    if not (isinstance(dt, int | float) and dt > 0):
        dt = float(np.median(np.diff(ticks.seconds))) if len(ticks.seconds) > 1 else 0.0
    tally = ControlTally(bag.names[:-1], bag.paths[:-1], dt or 1.0)
    episodes, firsts = np.unique(ticks.episodes, return_index=True)
    parts = (np.split(x, firsts[1:]) for x in (ticks.controllers, ticks.paths, ticks.suppressed))
    for episode, *arrays in zip(episodes.tolist(), *parts, strict=True):
        tally.add(episode, *arrays)
    # Without the behaviors' own choices, a bag does not tell who was active.
    layers = bag.layers(place) if ticks.suppressed.shape[2] else []
    return [*starved_layers(tally, layers), *dead_layers(tally, layers), *dithering_pairs(tally)]
