"""Finds a trail's centre line in an image, also where other trails cover it."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

POINTS = 1024
_REACH = 6.5  # cm around a pixel, within which the line counts as straight
_RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))

Mask = NDArray[np.bool_]


def centre_line(trail: Mask, painted: Mask) -> tuple[NDArray[np.float32], float]:
    """Return `POINTS` evenly spread (x, y) on the line, and its length.

    Args:
        trail: Where the trail's colour shows, indexed [y, x].
        painted: Where any trail's colour shows.
    """
    ((rows, columns),) = ndimage.find_objects(trail.view(np.uint8))
    trail, painted = trail[rows, columns], painted[rows, columns]
    width = 2 * int(ndimage.distance_transform_edt(np.pad(trail, 1)).max())
    line = _prune(_thin(_bridge(trail, painted, width)), width)
    pixels = np.argwhere(line)[:, ::-1] + (columns.start + 0.5, rows.start + 0.5)
    # Diagonal pixels lie further apart, so each pixel stands for a length of its own.
    shares = 2 * _REACH / KDTree(pixels).query_ball_point(pixels, _REACH, return_length=True)
    length = float(shares.sum())
    chosen = np.searchsorted(shares.cumsum(), (np.arange(POINTS) + 0.5) * length / POINTS)
    return pixels[chosen].astype(np.float32), length


def _bridge(trail: Mask, painted: Mask, radius: int) -> Mask:
    """Join the trail under its crossings, by closing it with a disc."""
    grown = ndimage.distance_transform_edt(~np.pad(trail, radius + 1)) <= radius
    closed: Mask = ndimage.distance_transform_edt(grown) > radius
    return trail | (closed[radius + 1 : -radius - 1, radius + 1 : -radius - 1] & painted)


def _thin(shape: Mask) -> Mask:
    """Peel a shape down to lines one pixel wide, in square layers so that corners stay square."""
    image = np.pad(shape, 1)
    inside = np.nonzero(image)
    depth = ndimage.distance_transform_cdt(image, "chessboard")[inside]
    for layer in range(1, depth.max(initial=0) + 1):
        outer = image[inside] & (depth <= layer)
        y, x = inside[0][outer], inside[1][outer]
        before = 0
        while len(y) != before:
            before = len(y)
            for side in (0, 4):
                spare = _spare(np.roll(_ring(image, y, x), side, axis=0))
                image[y[spare], x[spare]] = False
                y, x = y[~spare], x[~spare]
    return image[1:-1, 1:-1]


def _prune(lines: Mask, length: int) -> Mask:
    """Cut off spurs up to `length`: shorten every loose end, then regrow the ends that are left."""
    whole = np.pad(lines, 1)
    image, (y, x) = whole.copy(), np.nonzero(whole)
    for _ in range(length):
        ends = _ends(_ring(image, y, x))
        if ends.all():
            return lines
        image[y[ends], x[ends]] = False
        y, x = y[~ends], x[~ends]
    ends, tips = _ends(_ring(image, y, x)), np.zeros_like(image)
    tips[y[ends], x[ends]] = True
    image |= ndimage.binary_dilation(tips, np.ones((3, 3)), length, mask=whole)
    return image[1:-1, 1:-1]


def _ring(image: Mask, y: NDArray[np.intp], x: NDArray[np.intp]) -> Mask:
    """Return each pixel's neighbours in turn around it, shape (8, pixels)."""
    return np.array([image[y + dy, x + dx] for dy, dx in _RING])


def _ends(ring: Mask) -> Mask:
    """Tell which pixels have all their neighbours in one run."""
    ends: Mask = (ring & ~np.roll(ring, 1, axis=0)).sum(axis=0) <= 1
    return ends


def _spare(ring: Mask) -> Mask:
    """Tell from their 8 neighbours which pixels can go without cutting a line (Guo and Hall)."""
    edges, corners, next_edges = ring[::2], ring[1::2], np.roll(ring[::2], -1, axis=0)
    pieces = (~edges & (corners | next_edges)).sum(axis=0)
    around = np.minimum((edges | corners).sum(axis=0), (corners | next_edges).sum(axis=0))
    far_side = (ring[4] | ring[5] | ~ring[7]) & ring[6]
    spare: Mask = (pieces == 1) & (around >= 2) & (around <= 3) & ~far_side
    return spare
