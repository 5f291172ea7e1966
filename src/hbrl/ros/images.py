"""Images as image_transport's `compressed` plugin sends them, in JPEG or PNG."""

import io
from array import array

import numpy as np
import PIL.Image
from sensor_msgs.msg import CompressedImage, Image

CHANNELS = {"mono8": "L", "rgb8": "RGB", "bgr8": "BGR", "rgba8": "RGBA", "bgra8": "BGRA"}
QUALITY = 95
"""image_transport's default for JPEG."""
MOST_PIXELS = 2**25


def decompressed(message: CompressedImage) -> Image:
    """Return the image in the encoding that its driver has, or raise a `ValueError`.

    `format` is such as `rgb8; jpeg compressed bgr8`: that encoding, and the order of the channels
    that OpenCV was given. A bare `jpeg` stands for bgr8 or mono8, as it does in image_transport.
    """
    try:
        picture = PIL.Image.open(io.BytesIO(message.data), formats=["JPEG", "PNG"])
        if picture.width * picture.height > MOST_PIXELS:
            raise ValueError(f"it has {picture.width}×{picture.height} pixels")
        picture.load()
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError) as error:
        cause = "" if isinstance(error, PIL.UnidentifiedImageError) else f": {error}"
        raise ValueError(f"is no whole JPEG or PNG image{cause}") from None
    encoding, _, method = message.format.partition(";")
    if picture.mode == "I;16":
        encoding, pixels = encoding if encoding == "16UC1" else "mono16", picture.tobytes()
    else:
        if encoding not in CHANNELS:
            encoding = "mono8" if picture.mode == "L" else "bgr8"
        order = CHANNELS[encoding]
        if "compressed rgb" in method:  # OpenCV took red for blue
            order = order.translate(str.maketrans("RB", "BR"))
        pixels = picture.convert(order.replace("BGR", "RGB")).tobytes("raw", order)
    width, height = picture.size
    return Image(
        header=message.header,
        height=height,
        width=width,
        encoding=encoding,
        step=len(pixels) // height,
        data=array("B", pixels),
    )


def compressed(image: Image) -> CompressedImage:
    """Return an image of eight bits a channel as a driver would send it."""
    if (order := CHANNELS.get(image.encoding)) is None:
        raise ValueError(f"an image in {image.encoding} cannot be sent as JPEG")
    size, rows = (image.width, image.height), np.frombuffer(image.data, np.uint8).tobytes()
    picture = PIL.Image.frombytes(order.replace("BGR", "RGB"), size, rows, "raw", order, image.step)
    grey, file = order == "L", io.BytesIO()
    picture.convert("L" if grey else "RGB").save(file, "JPEG", quality=QUALITY)
    words = f"{image.encoding}; jpeg compressed {'mono8' if grey else 'bgr8'}"
    return CompressedImage(header=image.header, format=words, data=array("B", file.getvalue()))
