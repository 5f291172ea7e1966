import numpy as np
import pytest

from hbrl.core.compiling import compiled
from hbrl.core.experience import NOBODY
from hbrl.subsumption.structure.assignment import EMPTY
from hbrl.subsumption.structure.zero_order_rules import (
    Layers,
    update_per_episode,
    update_per_tick,
    write_structure,
)

# Two ticks of two robots. Behavior 7 earns 2 and then 6, and behavior 4 earns -4 and then nothing.
CONTROLLERS = np.array([[7, 4], [NOBODY, 7]])
REWARDS = np.array([[2.0, -4.0], [9.0, 6.0]])


def layers():
    """Behavior 7 on top, an empty layer, then behavior 4; every value is 1."""
    return Layers(np.ones((3, 3)), np.array([4, 5, 7]), np.array([2, EMPTY, 0]))


def test_the_structure_skips_empty_layers():
    structure = np.zeros(3, np.int64)
    assert structure[: write_structure(layers(), structure)].tolist() == [7, 4]


@pytest.mark.parametrize("form", [lambda rule: rule, compiled], ids=["plain", "compiled"])
def test_one_update_an_episode_by_hand(form):
    known = layers()
    form(update_per_episode)(known, CONTROLLERS, REWARDS, 0.5)
    # The samples are 8/4 and -4/4.
    assert known.values.tolist() == [[1, 1, 1.5], [1, 1, 1], [0, 1, 1]]


def test_one_update_a_tick_by_hand():
    known = layers()
    update_per_tick(known, CONTROLLERS, REWARDS, 0.5)
    # Samples 1, 3 take 1 to 1 and 2; samples -2, 0 take it to -0.5 and -0.25.
    assert known.values.tolist() == [[1, 1, 2], [1, 1, 1], [-0.25, 1, 1]]
