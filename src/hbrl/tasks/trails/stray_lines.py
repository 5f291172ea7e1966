"""Finds what is drawn on a floor but lies on no traced trail, such as too thin a stretch."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from hbrl.tasks.trails.centre_line import POINTS, Mask
from hbrl.tasks.trails.floor import Floor

# All in pixels.
_SOFT_EDGE = 5
_SPECK = 5  # a mark that fits in a square this wide is no part of a line
_GAP = 20  # marks this close are dashes of one line
_SHORTEST = 30


def stray_line(floor: Floor, drawn: Mask) -> tuple[int, int] | None:
    """Return an (x, y) on a line that the floor's trails leave out, if there is one.

    Args:
        floor: What was traced.
        drawn: Where the image stands out from its background, indexed [y, x].
    """
    marks = np.zeros_like(drawn)
    for box, mark in _pieces(drawn & ~_beside_centre_lines(floor), _SPECK + 1):
        marks[box] |= mark
    for box, line in _pieces(ndimage.maximum_filter(marks, _GAP + 1), _SHORTEST + _GAP):
        rows, columns = np.nonzero(line & marks[box])
        middle = len(rows) // 2
        return box[1].start + int(columns[middle]), box[0].start + int(rows[middle])
    return None


def _beside_centre_lines(floor: Floor) -> Mask:
    """Tell which pixels are no further from a centre line than its trail is wide there."""
    x, y = floor.lines.reshape(-1, 2).astype(int).T
    off_line = np.ones(floor.colours.shape, bool)
    off_line[y, x] = False
    away, nearest = ndimage.distance_transform_edt(off_line, return_indices=True)
    widths = 2 * ndimage.distance_transform_edt(floor.colours > 0)[tuple(nearest)]
    beside: Mask = away <= widths + _SOFT_EDGE + max(floor.lengths) / POINTS
    return beside


def _pieces(mask: Mask, shortest: int) -> Iterator[tuple[tuple[slice, slice], Mask]]:
    """Give the bounding box and the pixels of each connected piece that is long enough."""
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    for label, box in enumerate(ndimage.find_objects(labels), start=1):
        if max(side.stop - side.start for side in box) >= shortest:
            yield box, labels[box] == label
