import numpy as np
import pytest
from scipy.special import expit

from hbrl.core import lanes_math


@pytest.mark.parametrize(
    ("ours", "exact"), [(lanes_math.sin, np.sin), (lanes_math.cos, np.cos)], ids=["sin", "cos"]
)
def test_sine_and_cosine_hold_over_several_turns(ours, exact):
    x = np.linspace(-10, 10, 20_001, dtype=np.float32)
    assert ours(x).dtype == np.float32
    np.testing.assert_allclose(ours(x), exact(x.astype(float)), atol=2e-6)


def test_sigmoid_is_accurate_far_into_its_tail_and_never_overflows():
    x = np.linspace(-30, 30, 20_001, dtype=np.float32)
    np.testing.assert_allclose(lanes_math.sigmoid(x), expit(x.astype(float)), rtol=1e-5)
    assert lanes_math.sigmoid(np.float32([-1e30, 0, 1e30])) == pytest.approx([0, 0.5, 1])


def test_log_is_never_positive_up_to_one():
    x = np.float32([*np.geomspace(2**-24, 1, 10_000), *(1 - 2.0**-24 * np.arange(10_000))])
    np.testing.assert_allclose(lanes_math.log(x), np.log(x.astype(float)), atol=4e-6)
    assert lanes_math.log(x).max() == 0


def test_wrap_keeps_the_direction():
    assert lanes_math.wrap(np.float32([1, 4, -4, 7])) == pytest.approx(
        [1, 4 - 2 * np.pi, 2 * np.pi - 4, 7 - 2 * np.pi], abs=1e-6
    )
