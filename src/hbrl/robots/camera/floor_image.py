"""Reads a floor from an image, one pixel a cm, whatever its format and however soft its edges."""

import warnings
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from hbrl.core.errors import InputError, unknown
from hbrl.core.places import share_folder
from hbrl.robots.camera.centre_line import POINTS, Mask, centre_line
from hbrl.robots.camera.floor import Floor
from hbrl.tasks.files import FILES, identify_image, is_copy, is_image

BUILT_IN_FLOORS = {
    "paper": "models/trail_floor/floor.png",
    "three-trails": "config/floors/three-trails.png",
}

SMALLEST, LARGEST = 100, 2000
"""The limits on each side of an image, in pixels."""
MOST_TRAILS = 8
SHORTEST_TRAIL = 50
"""The least length of a centre line, in cm."""

NAMED_COLOURS = {
    "blue": (0, 0, 255),
    "green": (0, 200, 0),
    "red": (255, 0, 0),
    "yellow": (255, 255, 0),
    "magenta": (255, 0, 255),
    "cyan": (0, 255, 255),
    "orange": (255, 140, 0),
    "purple": (128, 0, 160),
    "brown": (130, 70, 20),
    "white": (255, 255, 255),
    "grey": (128, 128, 128),
    "black": (0, 0, 0),
}
"""Each colour takes the nearest of these names, and trails are numbered in this order."""

_SAME = 60.0  # colours closer than this in RGB are one colour
_PATCH = 5  # a colour counts where it is even over a square this wide...
_EVEN = 40  # ...to within this much in each channel...
_LEAST_AREA = 200  # ...at this many pixels or more

Pixels = NDArray[np.float32]


def load_floor(name: str) -> Floor:
    """Return a built-in floor, or the one in the image that `name` is the path of."""
    if is_image(name):
        path, content = FILES[identify_image(name, "floor")]
        rgb = _pixels(path, content)
        floor = _decode(path, rgb)
        if not is_copy(path):  # A run's own copy must open as it was accepted.
            _check_all_is_used(path, rgb, floor)
        return floor
    if name not in BUILT_IN_FLOORS:
        raise InputError(f"{unknown('floor', name, BUILT_IN_FLOORS)}, or give a .png or .jpg file")
    floor = _decode(name, _pixels(name, (share_folder() / BUILT_IN_FLOORS[name]).read_bytes()))
    # Tracing finds 992 cm, which would flatter every fitness on the paper's floor by 0.8%.
    return floor._replace(lengths=(1000.0, 1000.0)) if name == "paper" else floor


def _decode(path: str, rgb: Pixels) -> Floor:
    """Read a floor. Its commonest colour is the background, and each other one is a trail."""
    spread = ndimage.morphological_gradient(rgb, (_PATCH, _PATCH, 1))
    even = (spread[..., 0] < _EVEN) & (spread[..., 1] < _EVEN) & (spread[..., 2] < _EVEN)
    samples = rgb[even]
    found = _find_colours(samples)
    if len(found) > 1 + MOST_TRAILS:
        raise InputError(f"{path}: more than {MOST_TRAILS} trail colours; use 1 to {MOST_TRAILS}")
    if len(found) < 2 or not _plain(samples, found):
        raise InputError(
            f"{path}: no trail found; draw one at least 10 pixels wide and 100 long,"
            " in a plain colour that stands out from a plain background"
        )
    palette, names = _name(found)
    colours = _label(rgb, even, palette)
    lines, lengths = zip(
        *(centre_line(colours == colour, colours > 0) for colour in range(1, len(palette))),
        strict=True,
    )
    for name, length in zip(names[1:], lengths, strict=True):
        if length < SHORTEST_TRAIL:
            raise InputError(
                f"{path}: the {name} patch is no trail; erase it, or draw it as a line at least"
                f" {SHORTEST_TRAIL} pixels long"
            )
    return Floor(colours, palette.round().astype(np.uint8), names, np.array(lines), lengths)


def _check_all_is_used(path: str, rgb: Pixels, floor: Floor) -> None:
    """Refuse an image of which tracing has dropped a line."""
    background, *trails = floor.palette.astype(np.float32)
    contrast = np.clip(_distance(np.array(trails), background).min() / 2, _SAME, 2 * _SAME)
    if place := stray_line(floor, _distance(rgb, background) > contrast):
        raise InputError(
            f"{path}: the line at x={place[0]}, y={len(rgb) - 1 - place[1]} from the top left is"
            " too thin or too broken to be traced; draw it whole and at least 10 pixels wide, or"
            " erase it"
        )


def _pixels(path: str, content: bytes) -> Pixels:
    """Return an image's RGB, bottom row first."""
    return _flatten(_open(path, content))[::-1]


def _open(path: str, content: bytes) -> Pixels:
    """Return the upright image as RGBA, refusing a bad size before decoding it."""
    limits = f"each side must have {SMALLEST} to {LARGEST} pixels, one for each cm"
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(BytesIO(content), formats=["PNG", "JPEG"]) as image,
        ):
            if min(image.size) < SMALLEST or max(image.size) > LARGEST:
                raise InputError(f"{path}: the image is {image.width}×{image.height}; {limits}")
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
                upright = upright.point(lambda grey: grey / 257)
            return np.asarray(upright.convert("RGBA"), np.float32)
    except Image.DecompressionBombError:
        raise InputError(f"{path}: the image is far too large; {limits}") from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{path}: is not a whole PNG or JPEG image") from None


def _flatten(rgba: Pixels) -> Pixels:
    """Lay the image on the first named colour that it does not use, which is usually blue."""
    rgb, alpha = rgba[..., :3], rgba[..., 3:] / 255
    if alpha.min() == 1:
        return rgb
    opaque = rgb[alpha[..., 0] > 0.5]
    backdrop = min(NAMED_COLOURS.values(), key=lambda c: (_distance(opaque, c) < 2 * _SAME).any())
    return (alpha * rgb + (1 - alpha) * backdrop).astype(np.float32)


def _distance(rgb: Pixels, colour: Pixels | tuple[int, int, int]) -> Pixels:
    # A channel at a time is several times as fast as a norm over an axis of three.
    red, green, blue = (np.square(rgb[..., k] - np.float32(colour[k])) for k in range(3))
    distance: Pixels = np.sqrt(red + green + blue)
    return distance


def _find_colours(samples: Pixels) -> Pixels:
    """Return the colours that cover enough of the samples, the commonest first."""
    found: list[tuple[int, Pixels]] = []
    while len(samples) >= _LEAST_AREA and len(found) <= 1 + MOST_TRAILS:
        cells = (samples // 32).astype(int) @ (64, 8, 1)
        colour = np.median(samples[cells == np.bincount(cells).argmax()], axis=0)
        alike = _distance(samples, colour) < _SAME
        if alike.sum() >= _LEAST_AREA:
            found.append((int(alike.sum()), colour))
        samples = samples[~alike]
    return np.array([colour for _, colour in sorted(found, key=lambda each: -each[0])])


def _plain(samples: Pixels, found: Pixels) -> bool:
    """Tell plain colours from a gradient, which `_find_colours` cuts into bands."""
    return bool(np.median(np.min([_distance(samples, c) for c in found], axis=0)) < _SAME / 3)


def _name(found: Pixels) -> tuple[Pixels, tuple[str, ...]]:
    """Give each colour a name of its own, and put the trails in the order of their names."""
    _, named = linear_sum_assignment(
        np.transpose([_distance(found, colour) ** 2 for colour in NAMED_COLOURS.values()])
    )
    order = [0, *(1 + np.argsort(named[1:]))]
    return found[order], tuple(list(NAMED_COLOURS)[index] for index in named[order])


def _label(rgb: Pixels, even: NDArray[np.bool_], palette: Pixels) -> NDArray[np.uint8]:
    """Give each pixel the likest of the colours whose even patches are about nearest to it.

    Likeness alone would draw a third colour along an edge, wherever two others blend into it.
    """
    unlike = np.array([_distance(rgb, colour) for colour in palette])
    patches = even & (unlike < _SAME) & (unlike == unlike.min(axis=0))
    away = np.array([ndimage.distance_transform_edt(~own).astype(np.float32) for own in patches])
    unlike[away > away.min(axis=0) + _PATCH] = np.inf
    colours: NDArray[np.uint8] = unlike.argmin(axis=0).astype(np.uint8)
    # Ragged edges would grow spurs on the centre lines.
    votes = np.array([_neighbours(colours == colour) for colour in range(len(palette))])
    lonely = np.take_along_axis(votes, colours[None], axis=0)[0] < 4
    colours[lonely] = votes[:, lonely].argmax(axis=0)
    return colours


def _neighbours(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Count the pixels that are set in the 3 × 3 square around each."""
    padded = np.pad(mask.view(np.uint8), 1, "edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    counts: NDArray[np.uint8] = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
    return counts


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
