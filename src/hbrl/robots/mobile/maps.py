"""Occupancy maps, read from their YAML and image as Nav2's map server reads them."""

import math
import warnings
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BeforeValidator, ConfigDict, Field

from hbrl.core.errors import InputError
from hbrl.core.robot import OccupancyMap
from hbrl.core.schema import Real, Schema, Share
from hbrl.runs.yaml_file import read_mapping

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
MAX_PIXELS = 4096 * 4096
Coordinate = Annotated[Real, Field(ge=-1e8, le=1e8)]
"""Enough for UTM. Far beyond it, a float cannot tell one cell from the next."""


class MapFile(Schema):
    """A map's YAML file. As in Nav2, other keys are passed over."""

    model_config = ConfigDict(extra="ignore")

    image: Annotated[str, Field(min_length=1)]
    resolution: Annotated[Real, Field(ge=0.001, le=1)]
    origin: tuple[Coordinate, Coordinate, Real]
    negate: bool
    occupied_thresh: Share
    free_thresh: Share
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda x: str(x).lower())
    ] = "trinary"


def read_map(path: Path) -> OccupancyMap:
    """Read a map, or raise an `InputError` that names the file and the cause."""
    file = MapFile.read(read_mapping(path), f"{path}: ")
    grey, opaque = _pixels(path.parent / file.image, f"{path}: image: ")
    if file.mode == "raw":
        cells = np.where(grey <= OCCUPIED, grey, UNKNOWN)
    else:
        # Nav2 compares in single precision, which decides a grey that is on a threshold.
        shade = grey.astype(np.float32) / np.float32(255)
        occupancy = shade if file.negate else 1 - shade
        low, high = np.float32(file.free_thresh), np.float32(file.occupied_thresh)
        between = np.full(grey.shape, UNKNOWN)
        if file.mode == "scale" and high > low:
            between = np.rint((occupancy - low) / (high - low) * OCCUPIED)
        cells = np.select([occupancy <= low, occupancy >= high], [FREE, OCCUPIED], between)
        cells[~opaque] = UNKNOWN
    return OccupancyMap(cells[::-1].astype(np.int8), file.resolution, file.origin)


def _pixels(path: Path, where: str) -> tuple[NDArray[np.int16], NDArray[np.bool_]]:
    """Return an image's greys from 0 to 255, and where it is opaque."""
    too_large = InputError(f"{where}{path}: has more than the limit of {MAX_PIXELS:,} pixels")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=["PPM", "PNG", "BMP", "JPEG"]) as image,
        ):
            if math.prod(image.size) > MAX_PIXELS:
                raise too_large
            if image.mode.startswith("I"):  # 16 bits, which `convert` would clip
                return (np.asarray(image) >> 8).astype(np.int16), np.ones(image.size[::-1], bool)
            grey, alpha = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA")), 2, 0)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "is not a whole PGM, PNG, BMP or JPEG image"
        raise InputError(f"{where}{path}: {cause}") from None
    return grey.astype(np.int16), alpha == 255


def office() -> OccupancyMap:
    """Draw the map that comes with hbrl: five rooms with desks along a corridor, 14 by 9 m."""
    cells, per_metre = np.full((180, 280), OCCUPIED, np.int8), 20
    rooms = [(0.1, 0.1, 4.5, 3.5), (4.6, 0.1, 9, 3.5), (9.1, 0.1, 13.9, 3.5), (0.1, 3.6, 13.9, 5.4)]
    rooms += [(0.1, 5.5, 7.5, 8.9), (7.6, 5.5, 13.9, 8.9)]
    doors = [(x, 3.4, x + 1, 3.7) for x in (2.8, 5.2, 11.8)] + [(8.9, 0.6, 9.2, 1.6)]
    doors += [(x, 5.3, x + 1, 5.6) for x in (0.8, 5.8, 9.2)]
    desks = [(0.1, 0.1, 2, 0.9), (6.3, 1.3, 7.5, 2.1), (10.6, 1.4, 12.4, 2.2), (2.6, 6.7, 5, 7.6)]
    desks += [(11.4, 6.6, 12.2, 8.9), (7.6, 8.2, 9.4, 8.9), (7.7, 3.6, 8.3, 4.0)]
    for boxes, value in ((rooms + doors, FREE), (desks, OCCUPIED)):
        for box in boxes:
            left, bottom, right, top = (round(each * per_metre) for each in box)
            cells[bottom:top, left:right] = value
    return OccupancyMap(cells, 1 / per_metre, (-7.0, -4.5, 0.0))
