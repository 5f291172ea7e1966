"""From a camera's image to the retina: where its points are, and which colour each one shows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError, unknown
from hbrl.robots.camera.retina import AHEAD, LEFT

PATCH = ((60.0, 20.0), (60.0, -20.0), (20.0, -20.0), (20.0, 20.0))
"""The floor that the retina covers, as (ahead, left) in cm from the robot's centre. Its corners
are far left, far right, near right and near left."""
RETINA = np.array([(ahead, left) for ahead in AHEAD for left in LEFT])
SPREAD = (-1.0, 0.0, 1.0)
"""Each point is the median of 3×3 samples at these offsets in cm, which takes out pixel noise."""
GAINS = 2.0 ** np.linspace(-2.0, 1.0, 25)
"""How bright the light may be, against the light in which the colours were measured."""
GAIN_COST = 10.0**2
"""What halving or doubling the light counts as, in squared distance between colours."""
APART = 30.0
"""How far apart in RGB any two colours must look."""

Corners = Sequence[Sequence[float]]
"""Where an image shows each corner of `PATCH`, in shares of its width and height from top left."""
WHOLE_IMAGE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))


class Frame(NamedTuple):
    """An image in any encoding, of which only the pixels that are asked for get decoded."""

    width: int
    height: int
    rgb: Callable[[Integers, Integers], NDArray[np.number]]
    """(rows, columns) → red, green and blue from 0 to 255, on a new last axis."""

    @classmethod
    def of(cls, image: NDArray[np.uint8]) -> "Frame":
        """Wrap an array of shape (height, width, 3)."""
        return cls(image.shape[1], image.shape[0], lambda rows, columns: image[rows, columns])

    def at(self, places: Floats) -> Floats:
        """Return the median colour of each point's places, which `sampled` gives."""
        size = np.array([self.width, self.height])
        pixels = np.clip((places * size).astype(np.int64), 0, size - 1)
        median: Floats = np.median(self.rgb(pixels[..., 1], pixels[..., 0]), axis=1)
        return median


class Camera:
    """A camera that looks at the patch of floor between `corners`.

    Args:
        corners: Where its images show the patch.
        palette: How it sees each of the floor's colours, shape (colours, 3).
    """

    def __init__(self, corners: Corners, palette: ArrayLike) -> None:
        self._places = sampled(corners, RETINA)
        self._palette = np.asarray(palette, float)

    def retina(self, frame: Frame) -> Integers:
        """Return the floor's colour at each of the retina's points."""
        return classify(frame.at(self._places), self._palette)


def check_corners(corners: Corners) -> None:
    """Raise a `ValueError` unless they go round a convex patch that is within the image."""
    points = np.array(corners, float)
    if not ((points >= 0) & (points <= 1)).all():
        raise ValueError("should all be within the image")
    sides = np.roll(points, -1, axis=0) - points
    bends = np.linalg.det(np.stack([sides, np.roll(sides, -1, axis=0)], axis=1))
    if not ((bends > 1e-4).all() or (bends < -1e-4).all()):
        raise ValueError("should go round the patch: far left, far right, near right, near left")


def sampled(corners: Corners, points: Floats) -> Floats:
    """Return the places in an image, shape (points, 9, 2), at which to sample floor points."""
    offsets = np.array([(ahead, left) for ahead in SPREAD for left in SPREAD])
    return project(corners, points[:, None] + offsets)


def project(corners: Corners, points: Floats) -> Floats:
    """Return where an image shows points (..., 2) of the floor: by the homography of `corners`."""
    rows = []
    for (x, y), (u, v) in zip(PATCH, corners, strict=True):
        rows += [(x, y, 1, 0, 0, 0, -u * x, -u * y, -u), (0, 0, 0, x, y, 1, -v * x, -v * y, -v)]
    homography = np.linalg.svd(np.array(rows))[2][-1].reshape(3, 3)
    mapped = points @ homography[:, :2].T + homography[:, 2]
    places: Floats = mapped[..., :2] / mapped[..., 2:]
    return places


def classify(rgb: Floats, palette: Floats) -> Integers:
    """Return the nearest colour to each sample (samples, 3), in the light that fits all best.

    That light is the gain g with the least mean(min |rgb − g·colour|²) + 100·|log₂ g|.
    """
    lit = np.minimum(GAINS[:, None, None] * palette, 255.0)
    distances = np.square(rgb[:, None, None] - lit).sum(axis=-1)
    costs = distances.min(axis=-1).mean(axis=0) + GAIN_COST * np.abs(np.log2(GAINS))
    nearest: Integers = distances[:, costs.argmin()].argmin(axis=-1)
    return nearest


Bytes = NDArray[np.uint8]
Decoder = Callable[[Bytes, Integers, Integers], Floats]
"""(the image's rows of bytes, some rows, their columns) → red, green and blue."""

YUV_TO_RGB = np.array([[1.164, 0.0, 1.596], [1.164, -0.392, -0.813], [1.164, 2.017, 0.0]])
"""ITU-R BT.601, which USB cameras follow: it takes y, u and v less `YUV_ZERO`."""
YUV_ZERO = np.array([16.0, 128.0, 128.0])


def _interleaved(order: str, data: Bytes, rows: Integers, columns: Integers) -> Floats:
    """Decode pixels that have a byte for each letter of `order`, such as `bgra`."""
    places = len(order) * columns[..., None] + np.array([order.index(x) for x in "rgb"], np.int64)
    return data[rows[..., None], places].astype(float)


def _yuv422(order: str, data: Bytes, rows: Integers, columns: Integers) -> Floats:
    """Decode pairs of pixels that share their u and v, laid out as `order`, such as `yuyv`."""
    pair = 4 * (columns // 2)
    places = 2 * columns + order.index("y"), pair + order.index("u"), pair + order.index("v")
    yuv = data[rows[..., None], np.stack(places, axis=-1)] - YUV_ZERO
    rgb: Floats = np.clip(yuv @ YUV_TO_RGB.T, 0.0, 255.0)
    return rgb


ENCODINGS: dict[str, tuple[int, int, Decoder]] = {
    "rgb8": (1, 3, partial(_interleaved, "rgb")),
    "bgr8": (1, 3, partial(_interleaved, "bgr")),
    "rgba8": (1, 4, partial(_interleaved, "rgba")),
    "bgra8": (1, 4, partial(_interleaved, "bgra")),
    "yuyv": (2, 4, partial(_yuv422, "yuyv")),
    "yuv422_yuy2": (2, 4, partial(_yuv422, "yuyv")),
    "uyvy": (2, 4, partial(_yuv422, "uyvy")),
    "yuv422": (2, 4, partial(_yuv422, "uyvy")),
}
"""So many pixels take so many bytes, and are decoded so."""


def unpack_image(message: Any) -> Frame:
    """Read a `sensor_msgs/Image` without copying it. Its rows may be padded."""
    if message.encoding not in ENCODINGS:
        raise InputError(unknown("encoding", message.encoding, ENCODINGS))
    pixels, size, decode = ENCODINGS[message.encoding]
    width, height, step = message.width, message.height, message.step
    if not (height and 0 < -(-width // pixels) * size <= step <= len(message.data) / height):
        raise InputError(
            f"an image of {width}×{height} in {message.encoding} does not fit its"
            f" {len(message.data)} bytes in rows of {step}"
        )
    return Frame(width, height, partial(decode, np.ndarray((height, step), np.uint8, message.data)))
