"""The faults that a tally of control shows, in sentences."""

from collections.abc import Iterator, Sequence
from typing import Literal

from hbrl.core.schema import Schema
from hbrl.subsumption.analysis.tally import ControlTally

DITHERING = 0.02
"""The share of the ticks from which a pair's dithering is a finding."""
STARVED = 2 / 3
"""A layer is starved if it loses this share of the active ticks that no rarer layer takes."""
FEWEST_TICKS = 20
"""A share of fewer ticks than this says too little."""


class Finding(Schema):
    """Something that the user should look at."""

    kind: Literal["dead layer", "wrong order", "dithering", "harmful layer", "harmful number"]
    names: list[str]
    """The behaviors, or the constant, that it is about."""
    text: str
    episode: int | None = None
    """Where it shows best, counted from 1."""


def dead_layers(tally: ControlTally, structure: Sequence[int]) -> Iterator[Finding]:
    """Find the layers that never had control, and say why."""
    names = tally.names
    for layer in structure:
        if ticks := tally.controlled[layer]:
            for path in (tally.paths[x] for x in tally.inner_paths(layer) if not tally.taken[x]):
                text = f"{path} never acts, in the {ticks:,} ticks that {names[layer]} controls."
                yield Finding(kind="dead layer", names=[path], text=text)
            continue
        name, losses = names[layer], tally.overruled[:, layer]
        winners = [names[each] for each in structure if losses[each]]
        if winners:
            cause = (
                f"it is active in {percent(losses.sum() / tally.ticks)} of the ticks, and always"
                f" overruled by {' or '.join(winners)}"
            )
        else:
            cause = f"it is not active in any of {tally.ticks:,} ticks"
        text = f"{name} never acts: {cause}."
        yield Finding(kind="dead layer", names=[name, *winners], text=text)


def starved_layers(tally: ControlTally, structure: Sequence[int]) -> Iterator[Finding]:
    """Find the layers that mostly lose to others which are active more often than they are.

    A special case belongs above the general one, so that is a sign of a wrong order. It is no
    proof, which takes running the other order.
    """
    active, names = tally.active, tally.names
    for layer in structure:
        losses = tally.overruled[:-1, layer] * (active[:-1] > active[layer])
        winner, chances = int(losses.argmax()), losses.sum() + tally.controlled[layer]
        if losses.sum() >= max(STARVED * chances, FEWEST_TICKS):
            text = (
                f"{names[layer]} may belong above {names[winner]}, which is active more often and"
                f" overrules it in {percent(losses[winner] / active[layer])} of the ticks in which"
                " it would act. `hbrl explain` tests other orders."
            )
            yield Finding(kind="wrong order", names=[names[layer], names[winner]], text=text)


def dithering_pairs(tally: ControlTally) -> Iterator[Finding]:
    """Find the pairs that hand control to and fro, the worst first."""
    for pair, found in sorted(tally.dithering.items(), key=lambda item: -item[1].ticks):
        if found.ticks >= DITHERING * tally.ticks:
            (one, other), bout = (tally.paths[each] for each in pair), found.worst
            robot = f" of robot {bout.robot}" * (bout.robot > 0)
            text = (
                f"{one} and {other} hand control back and forth in"
                f" {percent(found.ticks / tally.ticks)} of the ticks. The worst bout has"
                f" {bout.handovers:,} handovers, in ticks {bout.first:,} to {bout.last:,}{robot}"
                f" in episode {bout.episode + 1:,}."
            )
            yield Finding(kind="dithering", names=[one, other], text=text, episode=bout.episode + 1)


def percent(share: float) -> str:
    """Word a share so that only nothing reads as 0%, and only all as 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")
