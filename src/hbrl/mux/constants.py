"""A twist_mux's inputs and locks, and how far learning may reorder them."""

import math
from collections import namedtuple
from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field

from hbrl.core.behavior import Behavior, Rule
from hbrl.core.errors import InputError, unknown
from hbrl.core.experience import MAX_BEHAVIORS
from hbrl.core.schema import Names, NotNegative, Real, Schema, Whole
from hbrl.core.task import BehaviorSet, Constants

TOP_PRIORITY = 255
NODE = "twist_mux"


def _printable(text: str) -> str:
    if not (text.isprintable() and 0 < len(text) <= 150):
        raise ValueError(f"should be 1 to 150 printable characters, not {text!r:.60}")
    return text


Text = Annotated[str, AfterValidator(_printable)]


class Source(Schema):
    """An input or a lock."""

    topic: Text
    timeout: NotNegative
    """Seconds after its last message at which it expires. Zero never expires."""
    priority: Annotated[Whole, AfterValidator(lambda value: min(max(value, 0), TOP_PRIORITY))]


class FileHeader(Schema):
    """What a twist_mux file says of its node. It is kept for exports."""

    node: Text = NODE
    """The name that the parameters stand under, with any namespace and wildcards."""
    use_sim_time: bool | None = None


class TwistMux(Schema):
    """The settings of a twist_mux, under the names that its files use."""

    topics: Annotated[dict[Text, Source], Field(max_length=MAX_BEHAVIORS)] = {}
    """The inputs."""
    locks: Annotated[dict[Text, Source], Field(max_length=MAX_BEHAVIORS)] = {}
    use_stamped: bool | None = None
    """None is twist_mux's default, which from Jazzy on is true."""
    file: FileHeader = FileHeader()

    def order(self) -> list[str]:
        """Return the inputs, top layer first."""
        return _ranked(self.topics)

    def layers(self) -> list[tuple[str, Source, bool]]:
        """List each name, source and whether it is a lock, with a lock just above all it masks."""
        inputs = [(name, self.topics[name], False) for name in self.order()]
        locks = [(name, self.locks[name], True) for name in _ranked(self.locks)]
        return sorted(inputs + locks, key=lambda layer: -layer[1].priority)


def tie_rank(name: str) -> str:
    """Return what breaks a tie: in ROS 2 it goes to the one whose parameters sort first."""
    return f"{name}."


def _ranked(sources: dict[str, Source]) -> list[str]:
    return sorted(sources, key=lambda name: (-sources[name].priority, tie_rank(name)))


class MuxConstants(TwistMux):
    """Listed inputs trade priorities, and only with neighbors, so all else keeps its rank."""

    reorder: Names = []
    """The inputs that may be reordered."""
    pinned: Names = []
    """Inputs that keep their rank, but are the robot's own behaviors and not a person's."""
    window: Annotated[Real, Field(ge=0.1, le=600)] = 10.0
    """Seconds for which one order is tried."""

    def check(self, where: str = "") -> None:
        """Refuse lists that name no input, or whose order priorities could not express."""
        if not self.topics:
            raise InputError(
                f"{where}topics: there is no input; name a twist_mux file with config:="
            )
        for key, names in (("reorder", self.reorder), ("pinned", self.pinned)):
            for name in names:
                if name not in self.topics:
                    raise InputError(f"{where}{key}: {unknown('input', name, self.order())}")
        priorities = [0, *(each.priority for each in self.topics.values())]
        for name in self.reorder:
            if name in self.pinned:
                raise InputError(f"{where}reorder: {name} is also pinned")
            if priorities.count(priority := self.topics[name].priority) > 1:
                raise InputError(
                    f"{where}reorder: {name} has the priority {priority}, and needs one above 0"
                    " that no other input has"
                )

    def bands(self) -> list[list[str]]:
        """Return each run of two or more listed inputs with no lock or other input among them."""
        runs = groupby(self.layers(), lambda layer: not layer[2] and layer[0] in self.reorder)
        bands = ([name for name, _, _ in run] for listed, run in runs if listed)
        return [band for band in bands if len(band) > 1]

    def reordered(self, wish: Sequence[str]) -> Self:
        """Follow an order as far as the bands allow. Inputs that it omits go last in their band."""
        topics, places = dict(self.topics), [*wish, *self.order()]
        for band in self.bands():
            for name, former in zip(sorted(band, key=places.index), band, strict=True):
                topics[name] = topics[name].changed({"priority": self.topics[former].priority})
        return self.model_copy(update={"topics": topics})

    def overrides(self) -> list[str]:
        """Return the inputs that count as a person's: above a listed one, and not pinned."""
        order = self.order()
        above = order[: max(map(order.index, self.reorder), default=0)]
        return [name for name in above if name not in self.reorder + self.pinned]


TICK = 0.1
"""The most seconds between two samples of which inputs are active. Commands never wait for one."""


class Command(NamedTuple):
    """Whose messages are forwarded."""

    input: float


def inputs_of(mux: MuxConstants) -> BehaviorSet:
    """Make each input a behavior that is active while it publishes. An episode is a window."""
    names, ticks = sorted(mux.topics), math.ceil(round(mux.window / TICK, 6))
    return BehaviorSet(
        name="mux",
        constants=Constants(ticks=ticks, dt=mux.window / ticks),
        observation=namedtuple("Active", names, rename=True),
        command=Command,
        behaviors=[Behavior(name, _forwarding(index)) for index, name in enumerate(names)],
        hand_design=mux.order(),
    )


def _forwarding(index: int) -> Rule:
    return lambda active, _c: index if active[index] else None
