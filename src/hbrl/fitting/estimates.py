"""The uncertain constants that make a twin's predictions match some drives."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.core.task import Constants
from hbrl.core.uncertainty import UNCERTAINTY, Uncertain, fittables_of
from hbrl.fitting.drives import Drives
from hbrl.fitting.noise import fit_noise, is_noise
from hbrl.fitting.prediction import Predictor
from hbrl.fitting.regression import intervals, minimize

VAGUE = 0.15
"""A bag cannot tell a constant whose interval reaches farther than this share of its range."""
EXPLAINED = 0.65
"""The most that the twin's error may be, as a share of that of predicting that nothing moves."""
TIMING, BLUR = 0.1, 1 / 4
"""A robot that runs freely is not in step with the twin's ticks. So its commands count as timed
only to this share of a tick, and as blurred with this variance, in steps of the twin squared."""


class Estimate(NamedTuple):
    """What the bags say of one constant."""

    before: float
    value: float
    """As it was before, if the bags cannot tell."""
    low: float
    """This and `high` are its 95% interval, or its whole range if the bags cannot tell."""
    high: float
    told: bool
    """Whether the bags tell it."""


class Estimates(NamedTuple):
    """Each constant's estimate, by name."""

    constants: dict[str, Estimate]
    noise: dict[str, float]
    """The least value of each constant of noise. Errors of prediction are measured with these."""
    missed: list[int]
    """The places of the fields that the fitted twin still predicts badly."""
    notes: list[str]


def estimate(
    predictor: Predictor, constants: Constants, decisive: Sequence[int], where: str
) -> Estimates:
    """Fit the constants that move the predictions, and then those of noise.

    Args:
        predictor: Of the bags.
        constants: The task's.
        decisive: The places of the fields to go by.
        where: What a refusal starts with.
    """
    drives, wanted = predictor.drives, [_allowed(constants, x) for x in fittables_of(constants)]
    spreads = drives.sensed[drives.fitted].std(axis=(0, 1))
    varying = np.flatnonzero(spreads > 1e-9).tolist()
    if not varying:
        raise InputError(f"{where}the robot stands still, though it is told to move")
    fields = [each for each in decisive if each in varying] or varying
    noisy = [each for each in wanted if is_noise(predictor, each)]
    quiet = {each.name: each.low for each in noisy}
    moving = [each for each in wanted if each not in noisy]
    found = _fit_motion(predictor, moving, quiet, fields, spreads[fields]) if moving else {}
    best = quiet | {name: value for name, (value, _) in found.items()}
    missed = _missed(drives, predictor.errors(best), fields, where)
    found |= {each.name: fit_noise(predictor, each, best) for each in noisy}
    estimates = {each.name: _rounded(each, *found[each.name]) for each in wanted}
    notes = [
        f"{name} is at the end of its range, {end:g}, so it may lie beyond, and the others be off."
        for (name, _, low, high, whole), each in zip(wanted, estimates.values(), strict=True)
        for end in (low, high)
        if each.told and end and not whole and abs(each.value - end) < 1e-3 * (high - low)
    ]
    return Estimates(estimates, quiet, missed, notes)


def _allowed(constants: Constants, constant: Uncertain) -> Uncertain:
    """Narrow a range to the values that the other constants allow."""

    def furthest(end: float) -> float:
        good, bad = constant.value, end
        for _ in range(30):
            try:
                constants.changed({constant.name: end, UNCERTAINTY: {}})
                good = end
            except InputError:
                bad = end
            end = (good + bad) // 2 if constant.whole else (good + bad) / 2
        return good

    return constant._replace(low=furthest(constant.low), high=furthest(constant.high))


def _fit_motion(
    predictor: Predictor,
    constants: Sequence[Uncertain],
    others: Mapping[str, float],
    fields: Sequence[int],
    spreads: Floats,
) -> dict[str, tuple[float, float]]:
    """Return each constant's value and half-width."""
    drives, names = predictor.drives, [each.name for each in constants]
    values, lows, highs = np.array([each[1:4] for each in constants], float).T
    widths, fitted = np.maximum(highs - lows, 1e-300), np.flatnonzero(drives.fitted)

    def errors(shares: Floats, commands: Floats | None = None) -> Floats:
        tried = dict(zip(names, (lows + shares * widths).tolist(), strict=True))
        every = predictor.errors({**others, **tried}, commands=commands)
        return every[fitted][:, :, fields].reshape(-1, len(fields))

    optimum = minimize(errors, (values - lows) / widths, spreads)
    now, timed = drives.commands, drives.timed[:, None, None, None]
    earlier, later = (np.roll(now, sign * now[0, 0].size) for sign in (1, -1))
    changes = TIMING * now.shape[1] * (earlier - later) / 2, BLUR * (earlier - 2 * now + later) / 2
    doubts = [errors(optimum.shares, now + timed * each) for each in changes]
    blocks = drives.blocks[fitted].repeat(drives.sensed.shape[1])
    shares, halves = intervals(errors, optimum, blocks, doubts)
    found = zip((lows + shares * widths).tolist(), (halves * widths).tolist(), strict=True)
    return dict(zip(names, found, strict=True))


def _missed(drives: Drives, errors: Floats, fields: Sequence[int], where: str) -> list[int]:
    """Return the fields whose errors are large and no mere noise. Refuse a fit of no field."""
    starts = np.maximum.accumulate(np.where(drives.restores, np.arange(len(errors)), 0))
    changes = drives.sensed - drives.sensed[np.roll(starts, 1)]
    level = drives.sensed - np.median(drives.sensed[drives.fitted], axis=0)
    own, still, usual = (
        np.abs(each[drives.fitted]).mean(axis=(0, 1))[fields] for each in (errors, changes, level)
    )
    if np.all(own > EXPLAINED * np.minimum(still, usual)):
        raise InputError(
            f"{where}the robot's motion does not follow its commands with any constants in their"
            " ranges. It may stand still or be driven on another topic, a sign may be reversed, or"
            " commands and readings may be recorded by two clocks"
        )
    jitter = np.abs(np.diff(errors[drives.fitted], axis=0)).mean(axis=(0, 1))[fields]
    bad = (own > EXPLAINED / 2 * np.minimum(still, usual)) & (own > 1.5 * jitter)
    return [field for field, is_bad in zip(fields, bad, strict=True) if is_bad]


def _rounded(constant: Uncertain, value: float, half: float) -> Estimate:
    """Keep the digits that the interval supports."""
    _, before, low, high, whole = constant
    if not half < VAGUE * (high - low) and not (whole and half < 1):
        return Estimate(before, before, low, high, told=False)
    if whole:
        value, half = round(value), math.floor(half)
        return Estimate(before, value, max(value - half, low), min(value + half, high), told=True)
    half = max(half, 1e-6 * (high - low))
    digits = 1 - math.floor(math.log10(half))
    value, half = min(max(round(value, digits), low), high), round(half, digits)
    low, high = max(round(value - half, digits), low), min(round(value + half, digits), high)
    # An effect that the twin leaves out stays out, unless the bags show that it is there.
    value = 0.0 if before == constant.low == 0 and low <= half / 10 else value
    low = min(low, value)
    return Estimate(before, float(value), float(low), float(high), told=True)
