from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment

from hbrl.core.compiling import compiled
from hbrl.subsumption.structure.assignment import EMPTY, assign

# Whole numbers make ties, which are where such solvers go wrong.
entries = st.integers(-3, 3).map(float) | st.floats(-10, 10)
shapes = st.tuples(st.integers(0, 4), st.integers(0, 4)).map(sorted).map(tuple)


def worth(values, placement):
    held = [column for column in placement if column != EMPTY]
    assert len(set(held)) == len(held)
    return sum(values[layer, column] for layer, column in enumerate(placement) if column != EMPTY)


def test_a_layer_stays_empty_rather_than_lose():
    assert assign(np.array([[5.0, 4.0], [-1.0, -2.0]])).tolist() == [0, EMPTY]


@given(arrays(float, shapes, elements=entries))
def test_agrees_with_brute_force(values):
    layers, columns = values.shape
    placements = set(permutations([*range(columns), *[EMPTY] * layers], layers))
    best = max(worth(values, placement) for placement in placements)
    assert worth(values, assign(values)) == pytest.approx(best)


@pytest.mark.parametrize("size", [1, 5, 20, 50])
def test_compiled_agrees_with_scipy(size):
    solve = compiled(assign)
    for seed in range(30):
        values = np.random.default_rng(seed).normal(seed % 3 - 1, 1, (size, size)).round(seed % 4)
        gains = values.clip(0)
        best = gains[linear_sum_assignment(gains, maximize=True)].sum()
        assert worth(values, solve(values)) == pytest.approx(best)
