"""A twist_mux, and how far learning may change it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Self

from pydantic import Field

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Names, Real
from hbrl.tasks.mux.twist_mux import TwistMux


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
