"""Zero-order structure learning: one value for each behavior in each layer."""

from hbrl.core.arrays import Floats, Integers
from hbrl.core.compiling import compiled
from hbrl.core.experience import Experience
from hbrl.subsumption.structure.assignment import assign
from hbrl.subsumption.structure.values import ValueSearch
from hbrl.subsumption.structure.zero_order_rules import Layers, update_per_episode, update_per_tick

_assign = compiled(assign)
_UPDATES = {"episode": compiled(update_per_episode), "tick": compiled(update_per_tick)}


class ZeroOrder(ValueSearch):
    """Keeps V[layer, behavior], the mean of r·[this behavior controls from this layer]."""

    def _place(self, values: Floats) -> Integers:
        return _assign(values)

    def _update(self, values: Floats, experience: Experience, rate: float) -> None:
        layers = Layers(values, self._free, self._placement)
        _UPDATES[self._options.update](layers, experience.controllers, experience.rewards, rate)
