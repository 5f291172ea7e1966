"""Constants that say how noisy the twin is. They move no prediction, so they have their own fit.

Each is set so that the twin's readings are as rough as the bag's. *Roughness* is the mean size of
a second difference of the errors, which leaves out a wrong start and any slow drift.
"""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

from hbrl.core.arrays import Floats
from hbrl.core.uncertainty import Uncertain
from hbrl.fitting.prediction import Predictor
from hbrl.fitting.regression import CONFIDENCE


def is_noise(predictor: Predictor, constant: Uncertain) -> bool:
    """Tell whether what a constant changes depends wholly on the twin's random numbers."""
    more = constant.low + 0.1 * (constant.high - constant.low)
    changes = [
        predictor.errors({constant.name: more}, key)
        - predictor.errors({constant.name: constant.low}, key)
        for key in (1, 2)
    ]
    first, second = (each - each.mean(axis=0) for each in changes)
    return bool(np.sum(first * second) < 0.5 * np.sum(first * first))


def fit_noise(
    predictor: Predictor, constant: Uncertain, quiet: Mapping[str, float]
) -> tuple[float, float]:
    """Return a constant's value, and the half-width of its interval.

    Args:
        predictor: Of the bags.
        constant: One of which `is_noise` holds.
        quiet: The fitted constants, with those of noise at their least.
    """
    drives, recorded = predictor.drives, predictor.errors(quiet)
    usable = drives.fitted[:-2] & drives.fitted[1:-1] & drives.fitted[2:]
    usable &= ~(drives.restores[:-2] | drives.restores[1:-1])
    blocks = drives.blocks[1:-1][usable]
    if len(numbers := np.unique(blocks)) < 3:
        return constant.value, np.inf

    def sizes(errors: Floats) -> Floats:
        return np.array(np.abs(np.diff(errors, 2, axis=0)[usable]).mean(axis=1))

    def simulated(value: float) -> Floats:
        noisy = predictor.errors({**quiet, constant.name: value}, key=1)
        return np.array(sizes(noisy - recorded).mean(axis=0))

    def matching(roughness: float) -> float:
        if not least[field] < roughness < most[field]:
            return constant.low if roughness <= least[field] else constant.high
        return float(brentq(lambda x: simulated(x)[field] - roughness, *constant[2:4], rtol=1e-4))

    real, least, most = sizes(recorded), simulated(constant.low), simulated(constant.high)
    field = int(np.argmax((most - least) / (real.mean(axis=0) + 1e-12)))
    means = [real[blocks == each, field].mean() for each in numbers]
    # The twin's own sample is as large as the bag's, which doubles the variance.
    error = np.sqrt(2 * np.var(means, ddof=1) / len(means))
    margin, middle = stdtrit(len(means) - 1, (1 + CONFIDENCE) / 2) * error, real[:, field].mean()
    low, value, high = (matching(middle + sign * margin) for sign in (-1, 0, 1))
    return value, max(value - low, high - value)
