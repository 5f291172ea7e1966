"""How a camera sees the floor's colours, measured in sample frames."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.robots.camera.floor import Floor
from hbrl.robots.camera.vision import APART, PATCH, Corners, Frame, sampled

LEAST_SHARE = 0.03
"""Of one frame's patch, that each colour must cover."""
ROUNDS = 20


def read_frame(path: Path) -> Frame:
    """Read a frame that was saved as PNG or JPEG."""
    try:
        with Image.open(path, formats=["PNG", "JPEG"]) as image:
            return Frame.of(np.asarray(image.convert("RGB")))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or "it is not a whole PNG or JPEG image"
        raise InputError(f"{path}: cannot read the frame: {reason}") from None


def calibrate(frames: Sequence[Frame], corners: Corners, floor: Floor) -> Floats:
    """Return the colours, shape (colours, 3), from frames whose patches show all of them.

    It samples the patch every cm, clusters the samples by k-medians from the most different of
    them, and pairs the clusters with the floor's colours by the least total distance.
    """
    (far, left), _, (near, right), _ = PATCH
    points = np.mgrid[near + 1 : far, right + 1 : left].reshape(2, -1).T
    places = sampled(corners, points)
    samples = np.concatenate([frame.at(places) for frame in frames])
    centres = _most_different(samples, len(floor.names))
    for _ in range(ROUNDS):
        nearest = cdist(samples, centres).argmin(axis=1)
        counts = np.bincount(nearest, minlength=len(centres))
        if not counts.all():
            break
        centres = np.array([np.median(samples[nearest == k], axis=0) for k in range(len(centres))])
    spread = np.median(cdist(samples, centres).min(axis=1))
    if counts.min() < LEAST_SHARE * len(points) or pdist(centres).min() < max(APART, 4 * spread):
        raise InputError(
            f"the patch does not show {len(centres)} clearly different colours; give frames in"
            f" which it shows {', '.join(floor.names)}, evenly lit"
        )
    _, order = linear_sum_assignment(cdist(floor.palette, centres, "sqeuclidean"))
    paired: Floats = centres[order]
    return paired


def _most_different(samples: Floats, count: int) -> Floats:
    """Start from the first sample, and keep adding the one that is furthest from all so far."""
    chosen = samples[:1]
    while len(chosen) < count:
        chosen = np.vstack([chosen, samples[cdist(samples, chosen).min(axis=1).argmax()]])
    return chosen
