import math

import numpy as np
import pytest

from hbrl.mux.progress import Pose, nearness, progress, readings


@pytest.mark.parametrize(
    ("after", "metres"),
    [((1, 2.25, math.pi / 2), 0.25), ((0.5, 2, 0), -0.5), ((1, 2, 3), 0), ((9, 2, 0), 0)],
)
def test_only_driving_forward_is_progress(after, metres):
    assert progress(Pose(1, 2, 0), Pose(*after)) == pytest.approx(metres)


@pytest.mark.parametrize(
    ("ranges", "cost"),
    [([3, 0.2], 0.6), ([0, 0.05, math.nan, math.inf], 0), ([3, -math.inf], 1), ([], 0)],
)
def test_the_nearest_valid_range_costs(ranges, cost):
    assert nearness(readings(np.array(ranges, float), 0.1, 5.0), 0.5) == pytest.approx(cost)
