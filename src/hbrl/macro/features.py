"""A task's features, and the inputs that skills and their adult make of them.

A feature is scaled to z = (value − centre)/spread, and kept within ±3. It then gives two inputs:
how far it is above its centre, and how far below. So a unit can respond to its size as well as to
its sign. One more input is always 1.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats, named
from hbrl.core.columns import scratch
from hbrl.core.compiling import compiled_as
from hbrl.core.task import Task

CENTRE, PER_SPREAD, PER_CHANGE = range(3)
"""The rows of `scales`, which has a column for each feature: its centre, 1/spread, and 1/(the
usual change of z in a tick). A feature that never varies has zeros, and so gives no input."""
FARTHEST = 3.0

Extract = Callable[[Any, Any], Any]
"""`extract(observation, c)` gives the features' values, from a row or a tuple of numbers."""


def extractor(task: Task) -> Extract:
    """Make the function that gives a task's features."""
    if not task.features:
        return lambda observation, _c: observation
    fields, blank = task.observation._fields, task.blank_observation

    def one(feature: Any) -> Extract:
        if isinstance(feature, str):
            place = fields.index(feature)
            return lambda o, _c: (o[place],)
        return lambda o, c: (1.0 * feature(o, c),)

    joined = _joined([one(each) for each in task.features])
    return lambda observation, c: joined(named(blank, observation), c)


def _joined(parts: Sequence[Extract]) -> Extract:
    """Join functions in a balanced tree, since a chain would overflow the compiler's stack."""
    if len(parts) == 1:
        return parts[0]
    first, second = _joined(parts[: len(parts) // 2]), _joined(parts[len(parts) // 2 :])
    return lambda o, c: first(o, c) + second(o, c)


def padded(count: int) -> int:
    """Round a count of inputs up to the multiple of 4 that `dot` takes. The spare ones are 0."""
    return 4 * math.ceil(count / 4)


def input_count(features: int) -> int:
    """Return the length of the inputs, and of each unit's weights."""
    return padded(2 * features + 1)


def workspace(size: int) -> Callable[[], Floats]:
    """Make a function that gives an unfilled row, which in compiled code is on the stack."""
    return compiled_as(scratch((size,)))(lambda: np.empty(size))


def encode(values: Any, scales: Floats, x: Floats) -> None:
    """Fill `x` with the inputs. A value that is NaN counts as the centre."""
    count = scales.shape[1]
    for i in range(count):
        z = (values[i] - scales[CENTRE, i]) * scales[PER_SPREAD, i]
        x[2 * i] = min(z, FARTHEST) if z > 0.0 else 0.0
        x[2 * i + 1] = min(-z, FARTHEST) if z < 0.0 else 0.0
    for i in range(2 * count, len(x)):
        x[i] = 1.0 if i == 2 * count else 0.0


def usual_size(numbers: Floats) -> float:
    """Return the upper quartile of the sizes that are neither 0 nor infinite, or else 0."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0.0)])
    return float(np.quantile(sizes, 0.75)) if len(sizes) else 0.0


def centre_and_spread(values: Floats) -> tuple[float, float]:
    """Return what scales a feature, from the values that it took.

    One that swings about zero, such as a bearing, is centred on zero. The spread is the standard
    deviation, or a sixth of the range if that is more, so that rare events stay within ±3.
    """
    if not len(values := values[np.isfinite(values)]):
        return 0.0, 0.0
    mean, deviation, low, high = values.mean(), values.std(), values.min(), values.max()
    swings = low < 0.0 < high and abs(mean) < deviation
    spread = max(deviation, (high - low) / (2 * FARTHEST)) if high > low else 0.0
    return 0.0 if swings else float(mean), float(spread)
