"""From episodes' rewards, of any scale and sign, to the numbers that the model is fitted to."""

import numpy as np

from hbrl.core.arrays import Floats

GOOD = 0.7
"""The quantile of a round's rewards that counts as zero."""
LINEAR = 6.0
"""Gaps of up to this many times a large one count almost in full."""
FINE, CLEARANCE = 2.0, 0.25


def fined(rewards: Floats, measures: Floats) -> Floats:
    """Return r - FINE·sd(r)·Σ max(0, (m - the start's m)/sd(m) + CLEARANCE), over the measures m.

    A result that raises a measure is thrown away at the end, so the search must not be drawn to it.

    Args:
        rewards: (designs,): the mean reward of each design of a round. The last is the start.
        measures: (designs, measures): its mean costs.
    """
    spreads = measures.std(axis=0)
    excess = (measures - measures[-1]) / np.where(spreads > 0, spreads, 1.0)
    fines = np.maximum(excess + CLEARANCE, 0).sum(axis=1)
    left: Floats = rewards - FINE * rewards.std() * fines
    return left


def gaps_of(rewards: Floats) -> Floats:
    """Return by how much each design of a round beat a good one."""
    gaps: Floats = rewards - np.quantile(rewards, GOOD)
    return gaps


def tamed(gaps: Floats) -> Floats:
    """Return asinh(gap/s), scaled to a standard deviation of 1, where s = LINEAR·(a large |gap|).

    The goal is the mean reward, so ordinary gaps keep their proportions, as they would not if they
    were ranked. Only a disaster is shortened, or the model would see nothing else.
    """
    sizes = np.abs(gaps)
    large = np.quantile(sizes, GOOD) or sizes.mean() or 1.0
    shortened: Floats = np.arcsinh(gaps / (LINEAR * large))
    return shortened / (shortened.std() or 1.0)
