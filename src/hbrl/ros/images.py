"""`sensor_msgs/Image` in the encodings that camera drivers use."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError, unknown
from hbrl.tasks.trails.camera import Frame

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


def unpack_image(message: Image) -> Frame:
    """Read a message without copying it. Its rows may be padded."""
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


def pack_image(rgb: Bytes, header: Header) -> Image:
    """Make a message of an array of shape (height, width, 3)."""
    height, width, _ = rgb.shape
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    message.data.frombytes(rgb.tobytes())
    return message
