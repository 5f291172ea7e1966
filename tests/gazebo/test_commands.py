"""Gazebo's own commands work on our files, in the shell that runs the tests."""

import os
import subprocess

import pytest

from hbrl.core.places import share_folder

SHARE = share_folder()
FILES = sorted([*SHARE.glob("models/*/model.sdf"), *SHARE.glob("worlds/*.sdf")])


def gz(*words, home):
    models = str(SHARE / "models")
    variables = {"SDF_PATH": models, "GZ_SIM_RESOURCE_PATH": models, "GZ_IP": "127.0.0.1"}
    variables = os.environ | variables | {"HOME": str(home), "GZ_PARTITION": home.name}
    # The ROS wheels have set this in the tests' Python, and a user's shell does not have it.
    variables.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
    command = ["gz", *words]
    return subprocess.run(
        command, env=variables, capture_output=True, text=True, timeout=120, check=False
    )


@pytest.mark.parametrize("file", FILES, ids=lambda file: str(file.relative_to(SHARE)))
def test_each_file_is_valid(file, tmp_path):
    done = gz("sdf", "-k", file, home=tmp_path)
    assert (done.stdout + done.stderr).strip() == "Valid."


def test_gz_sim_runs_our_world(tmp_path):
    done = gz("sim", "-s", "-r", "--iterations", "5", SHARE / "worlds/lifting.sdf", home=tmp_path)
    assert done.returncode == 0, done.stderr
