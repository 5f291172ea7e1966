import numpy as np
from scipy import stats

from hbrl.core.lanes_math import Dice, keys, normal_pair, uniform


def test_a_key_depends_on_seed_life_and_purpose_alone():
    assert keys(1, [7], 0) == keys(1, range(10), 0)[7]
    assert len({*keys(1, [7, 8], 0), *keys(2, [7], 0), *keys(1, [7], 1)}) == 4


def test_draws_are_uniform_and_unrelated_across_lives_cycles_and_draws():
    neighbours = np.arange(17, dtype=np.uint32)
    u = np.array([[uniform(Dice(neighbours, c), draw) for draw in (0, 1)] for c in range(3000)])
    assert stats.kstest(u.ravel(), "uniform").pvalue > 0.01
    series = np.hstack([u[1:].reshape(2999, -1), u[:-1].reshape(2999, -1)])
    assert np.abs(np.corrcoef(series.T) - np.eye(68)).max() < 0.08


def test_normal_pairs_are_standard_and_independent():
    a, b = normal_pair(Dice(np.arange(100_000, dtype=np.uint32), 5), 0)
    assert min(stats.kstest(each, "norm").pvalue for each in (a, b, (a + b) / 2**0.5)) > 0.01
