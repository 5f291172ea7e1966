"""Robust least squares over a few bounded numbers, with an interval for each.

The numbers are shares of their ranges, from 0 to 1. The errors may be flat in one of them, or move
in steps, as they do with a delay that is rounded to ticks.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from hbrl.core.arrays import Floats, Integers

CONFIDENCE = 0.95
CAUCHY = 2.385
"""The standard deviations at which an error has half its weight. On normal errors the fit is then
95% as efficient as plain least squares, and a collision or a slip counts for next to nothing."""
FINEST = 0.003
"""No field counts as more exact than this share of its own spread."""
NOTICED = 4.0
"""The χ² of a change in the predictions at which the bag tells it from none."""
_TINY = 1e-6
_UNIFORM = 12.0
"""One over the variance of a number that may be anywhere in its range."""

Errors = Callable[[Floats], Floats]
"""Gives (samples, fields) for some shares."""


class Optimum(NamedTuple):
    """The best shares, and the standard deviation that was taken for each field's errors."""

    shares: Floats
    scales: Floats


def minimize(errors: Errors, start: Floats, spreads: Floats) -> Optimum:
    """Minimize Σ log(1 + (error / (CAUCHY · scale))²), with each scale taken from the errors.

    Scans of each range in turn find the valley, and Gauss-Newton steps follow it to the bottom.

    Args:
        errors: What to make small.
        start: The first guess.
        spreads: How much each field varies in the bag.
    """
    every = range(len(start))

    def roughly(shares: Floats) -> float:
        return float(np.abs(errors(shares) / spreads).mean())

    def weighed(shares: Floats) -> Floats:
        return np.ravel(errors(shares) / scales)

    def loss(shares: Floats) -> float:
        return float(np.log1p((weighed(shares) / CAUCHY) ** 2).sum())

    def descended(shares: Floats) -> Floats:
        # scipy's steps are relative, so the shares are moved away from zero.
        options = {"loss": "cauchy", "f_scale": CAUCHY, "diff_step": _TINY, "max_nfev": 25}
        found = least_squares(lambda x: weighed(x - 1), shares + 1, bounds=(1, 2), **options)
        return np.array(found.x - 1)

    shares = _scanned(roughly, _scanned(roughly, start, every), every)
    for again in (False, True, True):
        usual = np.quantile(np.abs(errors(shares)), 0.7, axis=0) / 1.036  # 1 σ, if they are normal
        scales = np.maximum(usual, FINEST * spreads)
        starts = [shares] if again else [shares, 0.05 + 0.9 * shares]
        shares = min([shares, *map(descended, starts)], key=loss)
        shares = _scanned(loss, shares, [x for x in every if _is_flat(errors, shares, x)])
    return Optimum(shares, scales)


def _scanned(loss: Callable[[Floats], float], shares: Floats, which: Sequence[int]) -> Floats:
    """Search the whole range of some of the numbers, one after another, ever more closely."""
    for index in which:
        for half in (1.0, 1 / 8, 1 / 32):
            ends = max(shares[index] - half, 0.0), min(shares[index] + half, 1.0)
            tried = [_with(shares, index, each) for each in np.linspace(*ends, 9)]
            shares = min([shares, *tried], key=loss)
    return shares


def _with(shares: Floats, index: int, share: float) -> Floats:
    changed = shares.copy()
    changed[index] = min(max(share, 0.0), 1.0)
    return changed


def _is_flat(errors: Errors, shares: Floats, index: int) -> bool:
    nudged = shares[index] + (_TINY if shares[index] < 0.5 else -_TINY)
    return np.array_equal(errors(shares), errors(_with(shares, index, nudged)))


def intervals(
    errors: Errors, optimum: Optimum, blocks: Integers, doubts: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """Return the shares, each in the middle of any flat that it lies on, and their half-widths.

    Errors of neighbouring ticks are alike, so the variance is that of a jackknife over blocks:
    (B - 1)/B · Σ δb², where δb is the Gauss-Newton step that leaving out block b would cause. To
    it is added the square of the step that each doubt would cause.

    Args:
        errors: As for `minimize`.
        optimum: What that has found.
        blocks: The block of each sample.
        doubts: The errors at the optimum under other readings of the bag, each as likely as an
            error of one standard deviation.
    """
    shares = optimum.shares
    ends = np.array([_unnoticed(errors, optimum, index) for index in range(len(shares))])
    flat = np.array([_is_flat(errors, shares, index) for index in range(len(shares))])
    middles = np.where(flat, np.where(ends[:, 0] <= 0, 0.0, ends.mean(axis=1)), shares)
    reach = np.abs(ends - middles[:, None]).max(axis=1)
    spans = ends + np.outer(np.ptp(ends, axis=1), [-0.05, 0.05])
    halves = _half_widths(errors, optimum, spans, blocks, doubts)
    # Near zero a number such as a lag has next to no effect, and then ever more. So its slope is
    # taken again, over more of its interval.
    if (widened := (ends[:, 0] <= 0) & (halves > 2 * reach)).any():
        spans[widened, 1] = (shares + np.sqrt(halves * reach))[widened]
        halves = _half_widths(errors, optimum, spans, blocks, doubts)
        reach[widened] = (spans[:, 1] - middles)[widened]
    return middles, np.where(
        flat & (middles > 0), np.hypot(halves, reach), np.maximum(halves, reach)
    )


def _half_widths(
    errors: Errors, optimum: Optimum, spans: Floats, blocks: Integers, doubts: Sequence[Floats]
) -> Floats:
    """Work out the intervals as if the errors had, in each number, their mean slope over a span."""
    shares, scales = optimum
    best = errors(shares) / scales
    weights = 1 / (1 + (best / CAUCHY) ** 2)
    slopes = np.stack(
        [
            (errors(_with(shares, x, high)) - errors(_with(shares, x, low))) / scales / (high - low)
            for x, (low, high) in enumerate(spans.clip(0, 1))
        ],
        axis=2,
    )
    # The loss curves less than its weights say, by the mean of ψ' over that of ψ/r.
    curving = max(float(np.mean(weights * (2 * weights - 1)) / weights.mean()), 0.3)
    weighted, parts = slopes * weights[:, :, None], [blocks == each for each in np.unique(blocks)]
    curvatures = [curving * np.einsum("sfi,sfj->ij", weighted[x], slopes[x]) for x in parts]
    pulls = [np.einsum("sfi,sf->i", weighted[x], best[x]) for x in parts]
    total = sum(curvatures) + _UNIFORM * np.eye(len(shares))
    pairs = zip(curvatures, pulls, strict=True)
    steps = np.array([np.linalg.solve(total - own, pull) for own, pull in pairs])
    variances = np.maximum((len(parts) - 1) * steps.var(axis=0), np.diag(np.linalg.inv(total)))
    for other in doubts:
        pull = np.einsum("sfi,sf->i", weighted, other / scales - best)
        variances += np.linalg.solve(total / curving, pull) ** 2
    return np.array(stdtrit(len(parts) - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variances))


def _unnoticed(errors: Errors, optimum: Optimum, index: int) -> list[float]:
    """Return how far one number can go down and up before the predictions change noticeably."""
    shares, scales = optimum
    best, ends = errors(shares), []
    weights = 1 / (1 + (best / scales / CAUCHY) ** 2)
    for sign in (-1, 1):
        near, far = _TINY, 1.0
        for _ in range(10):
            step = (near * far) ** 0.5
            change = (errors(_with(shares, index, shares[index] + sign * step)) - best) / scales
            near, far = (step, far) if np.sum(weights * change**2) < NOTICED else (near, step)
        ends.append(min(max(shares[index] + sign * far, 0.0), 1.0))
    return ends
