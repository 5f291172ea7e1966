import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from hbrl.core.errors import HbrlError, InputError
from hbrl.robots.lifts.gazebo import LiftingWorld
from launches import wait_for

SETTINGS = {"dt": 0.005, "physics_step": 0.005, "side": 1.0, "travel": (0.0, 4.5)}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Stand in for the home and temporary folders, to show what is left behind."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def windows(home):
    """Return the process group of each live window of this test. Jetty's has two processes."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "fd/2").readlink().match(f"{home}/*/errors"):
                found.add(os.getpgid(int(process.name)))
    return found


def crate_row_after_a_step(world):
    """Return how far down the screen the pale wood of the crate is, from 0 to 1; NaN if unseen."""
    world.drive([0, 0, 0])  # a server answers its window only while it steps
    picture = ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("HSV")
    hue, saturation, _ = np.moveaxis(np.asarray(picture), 2, 0)
    rows, _ = np.nonzero((hue > 20) & (hue < 32) & (saturation > 80) & (saturation < 130))
    return np.median(rows) / picture.height if len(rows) > 1000 else np.nan


def episode(world):
    return [world.put([1, 2, 3]), *(world.drive([1, 0.5, -1]) for _ in range(100))]


@pytest.mark.usefixtures("display")
def test_the_window_shows_resets_and_changes_nothing_even_when_closed(home, capfd):
    with closing(LiftingWorld(**SETTINGS)) as headless:
        expected = episode(headless)
    with closing(LiftingWorld(**SETTINGS, gui=True)) as world:
        world.put([4, 4, 4])
        wait_for(lambda: crate_row_after_a_step(world) < 0.35)
        world.put([0.5, 0.5, 0.5])
        wait_for(lambda: crate_row_after_a_step(world) > 0.55)
        assert episode(world) == expected
        (window,) = windows(home)
        os.killpg(window, signal.SIGTERM)
        wait_for(lambda: not windows(home))
        assert episode(world) == expected
    assert capfd.readouterr() == ("", "")
    assert list(home.iterdir()) == []


@pytest.mark.usefixtures("display")
def test_the_window_dies_with_its_parent(home):
    code = f"from hbrl.robots.lifts.gazebo import LiftingWorld as W; w = W(**{SETTINGS}, gui=True)"
    with subprocess.Popen(
        [sys.executable, "-c", code + "; input('open\\n')"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as parent:
        assert parent.stdout.readline() == b"open\n"
        assert windows(home)
        parent.kill()
    wait_for(lambda: not windows(home) and not list(home.iterdir()))


def test_no_display_is_refused(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(InputError, match="DISPLAY"):
        LiftingWorld(**SETTINGS, gui=True)


def test_a_window_that_cannot_open_says_why(home, monkeypatch):
    monkeypatch.setenv("DISPLAY", "not a display")
    with pytest.raises(HbrlError, match=r"did not open.*not a display"):
        LiftingWorld(**SETTINGS, gui=True)
    assert list(home.iterdir()) == []
