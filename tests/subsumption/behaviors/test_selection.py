import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.subsumption.behaviors.selection import SELECTIONS, boltzmann, epsilon_greedy


def chances(select, values, exploration):
    """The row has one more column than the behavior has choices, and it holds the largest value."""
    row = np.zeros(len(values) + 1)
    select(row, np.array([*values, np.inf]), len(values), exploration)
    assert row[-1] == 0
    return row[:-1]


def test_epsilon_greedy_by_hand():
    assert chances(epsilon_greedy, [-3, -1, -2], 0.3) == pytest.approx([0.1, 0.8, 0.1])
    assert chances(epsilon_greedy, [2, 1, 2], 0.3) == pytest.approx([0.45, 0.1, 0.45])
    assert chances(epsilon_greedy, [2, 1], 7.0) == pytest.approx([0.5, 0.5])


def test_boltzmann_by_hand():
    assert chances(boltzmann, [1000, 1000 + 2 * math.log(3)], 2.0) == pytest.approx([0.25, 0.75])
    assert chances(boltzmann, [0, 1e-9], 0.0).tolist() == [0, 1]


@given(
    st.sampled_from(list(SELECTIONS.values())),
    st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=6),
    st.floats(0, 10),
)
def test_chances_sum_to_one_and_favor_the_best(select, values, exploration):
    with np.errstate(over="ignore"):
        row = chances(select, values, exploration)
    assert row.sum() == pytest.approx(1)
    assert 0 <= row.min() <= row.max() == row[np.argmax(values)]
