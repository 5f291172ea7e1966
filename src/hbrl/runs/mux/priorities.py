"""Priorities that do not mean to a ROS 2 twist_mux what they meant to the author of a file."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from hbrl.tasks.mux.twist_mux import TOP_PRIORITY, TwistMux, tie_rank


def clamping_notes(mux: TwistMux, written: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Say which priorities were clamped, and which ranks that has changed.

    Args:
        mux: As it was read.
        written: The `topics` and `locks` with the priorities of the file.
    """
    inputs, locks = (
        {name: int(float(source["priority"])) for name, source in written[group].items()}
        for group in ("topics", "locks")
    )
    clamped = [
        f"{group}.{name}.priority: {priority}"
        for group, priorities in (("topics", inputs), ("locks", locks))
        for name, priority in priorities.items()
        if not 0 <= priority <= TOP_PRIORITY
    ]
    if not clamped:
        return []
    notes = [f"{', '.join(clamped)}: clamped to 0–{TOP_PRIORITY}, as twist_mux does"]
    top = [name for name in mux.order() if inputs[name] >= TOP_PRIORITY]
    if len({inputs[name] for name in top}) > 1:
        notes.append(f"so {', '.join(top)} now tie, and rank in that order")
    for lock, priority in locks.items():
        if escaped := [name for name in top if inputs[name] < priority]:
            notes.append(f"so the lock {lock} does not stop {', '.join(escaped)}")
    return notes


def with_input_order(mux: TwistMux, inputs: Sequence[str], aim: str) -> tuple[TwistMux, list[str]]:
    """Move priorities as little as lets all of some inputs win, with ties to the earlier one.

    Every lock masks the same inputs as before. Also return a note of what has moved.

    Args:
        mux: As it was read.
        inputs: Those that should be able to win, in the order that breaks their ties.
        aim: Words for what the note says is kept.
    """
    layers = [("topics", name) for name in inputs]
    layers += [("locks", name) for name, lock in mux.locks.items() if lock.priority]
    values = mux.model_dump()
    old = {(group, name): values[group][name]["priority"] for group, name in layers}
    layers.sort(key=lambda layer: -old[layer])
    # Between each layer and the next: 1 where the priority must fall, and 0 where it may stay.
    steps = [
        (upper, lower, old[upper] > old[lower] or _loses_tie(upper, lower))
        for upper, lower in pairwise(layers)
    ]
    new = {layer: max(priority, 1) for layer, priority in old.items()}
    for upper, lower, step in reversed(steps):
        new[upper] = max(new[upper], new[lower] + step)
    new = {layer: min(priority, TOP_PRIORITY) for layer, priority in new.items()}
    for upper, lower, step in steps:
        new[lower] = min(new[lower], new[upper] - step)
    for (group, name), priority in new.items():
        values[group][name]["priority"] = priority
    moved = [f"{'.'.join(x)}.priority: {old[x]} → {new[x]}" for x in layers if new[x] != old[x]]
    return mux.read(values), [f"{', '.join(moved)}, which keeps {aim}"] if moved else []


def _loses_tie(upper: tuple[str, str], lower: tuple[str, str]) -> bool:
    return upper[0] == lower[0] == "topics" and tie_rank(upper[1]) > tie_rank(lower[1])
