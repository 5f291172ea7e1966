import numpy as np
import pytest
from PIL import Image

from commands import refusal, succeeds
from hbrl.robots.camera.robot import CameraHardware
from hbrl.runs.yaml_file import parse

CORNERS = "--corners", "60,40", "260,40", "310,220", "10,220"
SEEN = {"blue": (40, 55, 120), "green": (70, 130, 75), "red": (150, 50, 60)}


def frame(path, *names):
    """Save stripes of washed-out colours, with noise and a white wall above the patch."""
    stripes = np.array([SEEN[name] for name in names])[np.arange(320) * len(names) // 320]
    picture = stripes + np.random.default_rng(0).normal(0, 8, (240, 320, 3))
    picture[:30] = 255
    Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(path)
    return path


@pytest.mark.parametrize("views", [[("red", "blue", "green")], [("blue", "red"), ("green",)]])
def test_it_prints_settings_with_the_colours_as_the_camera_sees_them(tmp_path, views):
    frames = [frame(tmp_path / f"{k}.jpg", *names) for k, names in enumerate(views)]
    hardware = CameraHardware.read(parse(succeeds("calibrate", *frames, *CORNERS), "")["hardware"])
    assert hardware.corners[2] == pytest.approx((310 / 320, 220 / 240), abs=1e-4)
    for name, colour in SEEN.items():
        assert hardware.colours[name] == pytest.approx(colour, abs=5)


def test_a_frame_that_lacks_a_colour_is_refused(tmp_path):
    path = frame(tmp_path / "frame.png", "blue", "green")
    assert "3 clearly different colours" in refusal("calibrate", path, *CORNERS)


def test_bad_corners_and_files_are_refused(tmp_path):
    path = frame(tmp_path / "frame.png", *SEEN)
    assert "4 pixels" in refusal("calibrate", path, *CORNERS[:-1], "left")
    assert "within the image" in refusal("calibrate", path, *CORNERS[:-1], "10,900")
    assert "cannot read the frame" in refusal("calibrate", tmp_path / "none.png", *CORNERS)
