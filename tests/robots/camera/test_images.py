import numpy as np
import pytest
from sensor_msgs.msg import Image

from hbrl.core.errors import InputError
from hbrl.robots.camera.vision import ENCODINGS, unpack_image

# A row of red, red, green and green. The YUV values are those of BT.601's colour bars.
ROWS = {
    "rgb8": [255, 0, 0] * 2 + [0, 255, 0] * 2,
    "bgr8": [0, 0, 255] * 2 + [0, 255, 0] * 2,
    "rgba8": [255, 0, 0, 9] * 2 + [0, 255, 0, 9] * 2,
    "bgra8": [0, 0, 255, 9] * 2 + [0, 255, 0, 9] * 2,
    "yuyv": [81, 90, 81, 240, 145, 54, 145, 34],
    "yuv422_yuy2": [81, 90, 81, 240, 145, 54, 145, 34],
    "uyvy": [90, 81, 240, 81, 54, 145, 34, 145],
    "yuv422": [90, 81, 240, 81, 54, 145, 34, 145],
}


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_gives_its_colours(encoding, padding):
    row = bytes(ROWS[encoding] + [77] * padding)
    data = bytes(len(row)) + row
    frame = unpack_image(Image(width=4, height=2, step=len(row), encoding=encoding, data=data))
    expected = np.array([(255, 0, 0)] * 2 + [(0, 255, 0)] * 2)
    assert frame.rgb(np.ones(4, int), np.arange(4)) == pytest.approx(expected, abs=2)


def test_another_encoding_is_refused_with_the_valid_ones():
    with pytest.raises(InputError, match=r"mono8.*rgb8, bgr8"):
        unpack_image(Image(width=2, height=2, step=2, encoding="mono8", data=bytes(4)))


@pytest.mark.parametrize(
    ("width", "height", "step", "size"), [(2, 2, 6, 11), (2, 2, 5, 12), (0, 2, 6, 12), (2, 0, 6, 0)]
)
def test_an_image_that_does_not_fit_its_bytes_is_refused(width, height, step, size):
    with pytest.raises(InputError, match="does not fit"):
        unpack_image(
            Image(width=width, height=height, step=step, encoding="rgb8", data=bytes(size))
        )
