"""First-order structure learning: one value for each behavior above each other one."""

from hbrl.core.arrays import Floats, Integers
from hbrl.core.compiling import compiled
from hbrl.core.experience import NO_ACTION, Experience
from hbrl.subsumption.structure.assignment import EMPTY
from hbrl.subsumption.structure.ordering import order
from hbrl.subsumption.structure.values import ValueSearch
from hbrl.subsumption.structure.zero_order_rules import Layers


def update_pairs(layers: Layers, experience: Experience, rate: float, span: int) -> None:
    """Move every pair of the running order, once every `span` ticks.

    V[i, j] ← V[i, j] + α·(the mean of r·[i controls and j is the next active below it] - V[i, j]),
    where V[i, i] stands for i with no active behavior below it.
    """
    values, columns = layers.values, layers.placement[layers.placement != EMPTY]
    ticks, robots = experience.rewards.shape
    for first in range(0, ticks, span):
        for layer in range(len(columns)):
            for lower in range(layer, len(columns)):
                values[columns[layer], columns[lower]] *= 1.0 - rate
        for tick in range(first, first + span):
            for robot in range(robots):
                controller, choices = experience.controllers[tick, robot], experience.choices
                upper, lower = _pair(layers, controller, choices[tick, robot])
                if upper != EMPTY:
                    values[upper, lower] += rate * experience.rewards[tick, robot] / (span * robots)


def _pair(layers: Layers, controller: int, choices: Integers) -> tuple[int, int]:
    """Return the columns of the controller and of the next active behavior below it."""
    upper = EMPTY
    for column in layers.placement:
        if column == EMPTY:
            break
        if layers.behaviors[column] == controller:
            upper = column
        elif upper != EMPTY and choices[layers.behaviors[column]] != NO_ACTION:
            return upper, column
    return upper, upper


_order, _update_pairs = compiled(order), compiled(update_pairs)


class FirstOrder(ValueSearch):
    """Keeps V[i > j], the mean of r·[i controls and j is the next active below it]."""

    def _place(self, values: Floats) -> Integers:
        return _order(values)

    def _update(self, values: Floats, experience: Experience, rate: float) -> None:
        span = 1 if self._options.update == "tick" else len(experience.rewards)
        _update_pairs(Layers(values, self._free, self._placement), experience, rate, span)
