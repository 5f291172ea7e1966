"""When robots were enabled, tripped or stopped, and why; and what else went wrong."""

from collections.abc import Iterator

from hbrl.reports.blocks import Block, Text
from hbrl.reports.subject import Subject
from hbrl.runs.topics import DECISIONS

SHOWN, MOST = 25, 5000
"""How many are shown at once, and how many more are folded away."""


def events(subject: Subject) -> Iterator[Block]:
    """List a bag's events on the timeline's clock, with nodes that say the same on one line."""
    recording = subject.recording
    if not (recording and recording.events):
        return
    nodes: dict[tuple[int, str], list[str]] = {}
    for time, node, words in sorted(recording.events):
        nodes.setdefault((time, words), []).append(node)
    decided = recording.has(DECISIONS)
    start = recording.array(DECISIONS, "times")[0] if decided else min(nodes)[0]
    lines = [
        f"{(time - start) / 1e9:8.1f} s  {', '.join(names)}: {words}"
        for (time, words), names in nodes.items()
    ]
    yield Text("\n".join(lines[-SHOWN:]), wrapped=True)
    if earlier := lines[-SHOWN - MOST : -SHOWN]:
        yield Text("\n".join(earlier), f"The {len(earlier):,} before these", wrapped=True)
