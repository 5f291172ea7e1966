import io

import numpy as np
import PIL.Image
import pytest
from sensor_msgs.msg import CompressedImage, Image

from hbrl.ros.images import CHANNELS, compressed, decompressed

ORANGE = [200, 100, 0]


def png(pixels, words):
    PIL.Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return CompressedImage(format=words, data=file.getvalue())


@pytest.mark.parametrize("encoding", CHANNELS)
def test_an_image_with_padded_rows_comes_back_in_its_own_encoding(encoding):
    pixel = [*ORANGE, 255][: len(CHANNELS[encoding])]
    row = pixel * 5 + [7, 7]
    image = Image(width=5, height=3, encoding=encoding, step=len(row), data=row * 3)
    back = decompressed(compressed(image))
    assert (back.width, back.height, back.step, back.encoding) == (5, 3, len(row) - 2, encoding)
    assert list(back.data) == pytest.approx(pixel * 15, abs=2)


@pytest.mark.parametrize(
    ("words", "encoding", "first"),
    [
        ("png", "bgr8", ORANGE[::-1]),
        ("rgb8; png compressed bgr8", "rgb8", ORANGE),
        ("rgb8; png compressed rgb8", "rgb8", ORANGE[::-1]),
        ("yuv422_yuy2; png compressed bgr8", "bgr8", ORANGE[::-1]),
    ],
)
def test_the_format_says_how_the_channels_lie(words, encoding, first):
    image = decompressed(png(np.array([[ORANGE]], np.uint8), words))
    assert (image.encoding, list(image.data)) == (encoding, first)


def test_sixteen_bits_are_kept():
    image = decompressed(png(np.array([[1, 40_000]], np.uint16), "16UC1; png compressed "))
    assert (image.encoding, np.frombuffer(image.data, "<u2").tolist()) == ("16UC1", [1, 40_000])


@pytest.mark.parametrize("kept", [0, 20, 400])
def test_a_file_that_is_cut_short_is_refused(kept):
    message = png(np.random.default_rng(0).integers(256, size=(30, 30), dtype=np.uint8), "png")
    message.data = message.data[:kept]
    with pytest.raises(ValueError, match="is no whole JPEG or PNG"):
        decompressed(message)
