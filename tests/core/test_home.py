import os
import subprocess
import sys
from pathlib import Path

import pytest

from hbrl.core.places import PLACES


@pytest.fixture
def places(tmp_path):
    def ask(home, **variables):
        kept = {key: value for key, value in os.environ.items() if key not in PLACES}
        code = (
            "import os; from hbrl.core.places import PLACES, stand_in_for_home;"
            "stand_in_for_home();"
            " print(*(os.environ.get(each, '-') for each in PLACES))"
        )
        environment = kept | {"HOME": str(home), "TMPDIR": str(tmp_path)} | variables
        answer = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        return dict(zip(PLACES, map(Path, answer.split()), strict=True))

    return ask


def test_a_home_that_can_be_written_is_left_alone(places, tmp_path):
    assert set(places(tmp_path).values()) == {Path("-")}


def test_without_a_home_every_run_gets_the_same_private_folder(places, tmp_path):
    first = places(tmp_path / "missing", ROS_HOME="/chosen")
    assert first == places(tmp_path / "missing", ROS_HOME="/chosen")
    assert first["ROS_HOME"] == Path("/chosen")
    assert first["XDG_CACHE_HOME"].parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("linked", [False, True])
def test_a_folder_that_others_could_fill_is_not_used(places, tmp_path, linked):
    usual = tmp_path / f"hbrl-{os.getuid()}"
    if linked:
        usual.symlink_to(tmp_path)
    else:
        usual.mkdir()
        usual.chmod(0o777)
    folder = places(tmp_path / "missing")["XDG_CACHE_HOME"].parent
    assert folder != usual
    assert folder.stat().st_mode & 0o777 == 0o700
