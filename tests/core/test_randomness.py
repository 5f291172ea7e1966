import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hbrl.core.compiling import compiled
from hbrl.core.randomness import fraction, integer, mix, normal, stream, uniform

keys = st.integers(0, 2**63 - 1)


def draws(key, count):
    random, drawn = stream(key), np.empty((count, 3))
    for i in range(count):
        drawn[i] = uniform(random, 2.0, 5.0), float(integer(random, 7)), normal(random)
    return drawn, mix(key, count)


def test_mix_is_splitmix64():
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert [mix(0, i) for i in range(3)] == [value >> 1 for value in published]


@given(keys, keys)
def test_a_derived_key_is_a_key_and_a_fraction(key, value):
    assert 0 <= mix(key, value) < 2**63
    assert 0.0 <= fraction(mix(key, value)) < 1.0


def test_the_largest_key_is_still_below_one():
    assert fraction(2**63 - 1) < 1.0


@given(keys)
def test_compiled_code_draws_the_same_numbers(key):
    np.testing.assert_equal(compiled(draws)(key, 3), draws(key, 3))


def test_nearby_seeds_and_episodes_share_no_key():
    assert len({mix(mix(seed, 0), episode) for seed in range(70) for episode in range(70)}) == 4900


@pytest.mark.parametrize("key", [0, 1, mix(2, 3)])
def test_draws_follow_their_distributions(key):
    reals, wholes, normals = compiled(draws)(key, 20_000)[0].T
    assert stats.kstest(reals, stats.uniform(2, 3).cdf).pvalue > 1e-3
    assert stats.chisquare(np.bincount(wholes.astype(int))).pvalue > 1e-3
    assert set(wholes) == set(range(7))
    assert stats.kstest(normals, stats.norm.cdf).pvalue > 1e-3


def test_neighbouring_draws_and_streams_are_uncorrelated():
    first, second = (compiled(draws)(key, 20_000)[0][:, 0] for key in (0, 1))
    assert np.abs(np.corrcoef([first[1:], first[:-1], second[1:]]) - np.eye(3)).max() < 0.03
