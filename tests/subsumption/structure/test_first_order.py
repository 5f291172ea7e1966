from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hbrl.core.compiling import compiled
from hbrl.core.experience import NOBODY, Experience
from hbrl.subsumption.structure.assignment import EMPTY
from hbrl.subsumption.structure.first_order import update_pairs
from hbrl.subsumption.structure.ordering import exact_order, local_order, order
from hbrl.subsumption.structure.zero_order_rules import Layers

entries = st.integers(-3, 3).map(float) | st.floats(-10, 10)
tables = arrays(float, st.integers(0, 5).map(lambda size: (size, size)), elements=entries)


def worth(values, placement):
    layers = [each for each in placement if each != EMPTY]
    assert len(set(layers)) == len(layers)
    return np.triu(values[np.ix_(layers, layers)]).sum()


def updated(span):
    """Run 2 > 0 > 1 for four ticks, with every value at 1 and α = ½."""
    active = np.array([[[1, 1, 1]], [[0, 1, 1]], [[0, 1, 0]], [[0, 0, 0]]])
    controllers, rewards = np.array([[2], [2], [1], [NOBODY]]), np.array([[4.0], [8], [-4], [9]])
    experience = Experience(None, None, active, None, controllers, None, rewards, None)
    layers = Layers(np.ones((3, 3)), np.arange(3), np.array([2, 0, 1]))
    update_pairs(layers, experience, 0.5, span)
    return layers.values.tolist()


def test_one_update_an_episode_by_hand():
    # The samples are 4/4 for 2 > 0, 8/4 for 2 > 1, -4/4 for 1 > none, and 0 for the other pairs.
    assert updated(4) == [[0.5, 0.5, 1], [1, 0, 1], [1, 1.5, 0.5]]


def test_one_update_a_tick_by_hand():
    # Four halvings leave 1/16 of the start, and the ticks' rewards count 1/16, 1/8 and 1/4.
    assert updated(1) == [[1 / 16, 1 / 16, 1], [1, 1 / 16 - 1, 1], [5 / 16, 17 / 16, 1 / 16]]


@given(tables)
def test_the_exact_order_agrees_with_brute_force(values):
    count = len(values)
    orders = (each for size in range(count + 1) for each in permutations(range(count), size))
    best = max(worth(values, each) for each in orders)
    assert worth(values, exact_order(values)) == pytest.approx(best)


@given(tables)
def test_no_single_move_betters_the_local_order(values):
    found = [each for each in local_order(values) if each != EMPTY]
    for behavior in range(len(values)):
        rest = [each for each in found if each != behavior]
        moves = [[*rest[:at], behavior, *rest[at:]] for at in range(len(rest) + 1)]
        assert max(worth(values, each) for each in [rest, *moves]) <= worth(values, found) + 1e-9


@pytest.mark.parametrize("size", [15, 16, 50])
def test_a_planted_order_is_found(size):
    random = np.random.default_rng(size)
    rank = random.permutation(size)
    values = (rank[:, None] <= rank) + random.uniform(0, 0.5, (size, size))
    assert compiled(order)(values).tolist() == rank.argsort().tolist()
