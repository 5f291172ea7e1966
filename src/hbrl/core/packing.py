"""Large arrays as short text, for the state in policy files and checkpoints."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack(array: NDArray[Any]) -> str:
    """Write an array's numbers exactly: little-endian, deflated, in Base64."""
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return base64.b64encode(zlib.compress(data, level=1)).decode("ascii")


def unpack(text: str, like: NDArray[Any]) -> NDArray[Any]:
    """Read what `pack` wrote, raising ValueError unless it has the size and type of `like`."""
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.b64decode(text, validate=True), like.nbytes + 1)
    except zlib.error as error:
        raise ValueError(error) from None
    if not inflater.eof:
        raise ValueError("the packed array is cut off, or too long")
    return np.frombuffer(data, like.dtype.newbyteorder("<")).astype(like.dtype).reshape(like.shape)
