"""Where `ros2 launch` starts the nodes, from the shell of a ROS that lacks hbrl's dependencies."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hbrl.core.errors import InputError, MissingError
from hbrl.core.places import share_folder
from hbrl.ros.launch import interpreter
from hbrl.ros.launch.interpreter import prepare_anywhere
from lab import EXAMPLE
from launches import up


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A checkout whose .conda/ leads to the Python that runs these tests."""
    folder = tmp_path / "my checkout"
    shutil.copytree(share_folder() / "tools", folder / "tools")
    script(folder / ".conda/bin/python", f'exec {sys.executable} "$@"')
    path = shlex.quote(os.environ.get("PYTHONPATH", ""))
    script(folder / ".conda/activate", f"export PYTHONPATH={path} ACTIVATED=yes")
    (folder / ".conda/built").touch()
    monkeypatch.setattr(interpreter, "checkout", lambda: folder)
    return folder


@pytest.fixture
def shell(tmp_path):
    """A sourced ROS, with a venv that has hbrl and nothing else."""
    source = shlex.quote(str(Path(interpreter.__file__).parents[3]))
    script(tmp_path / "venv/bin/python", f'PYTHONPATH={source} exec {sys.executable} -S "$@"')
    script(tmp_path / "jazzy/lib/rclpy.py", "raise ImportError('built for another Python')")
    return {
        "PATH": f"{tmp_path}/jazzy/bin:/usr/bin:/bin",
        "VIRTUAL_ENV": f"{tmp_path}/venv",
        "AMENT_PREFIX_PATH": f"{tmp_path}/jazzy",
        "PYTHONPATH": f"{tmp_path}/jazzy/lib",
        "LD_LIBRARY_PATH": f"{tmp_path}/jazzy/lib",
        "RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp",
        "ROS_DISTRO": "jazzy",
        "ROS_DOMAIN_ID": "7",
        "NOTE": "two\nlines=kept",
    }


def test_a_simulation_starts_in_what_make_built_and_sees_no_other_ros(tmp_path, checkout, shell):
    (python, variables), plan = prepare_anywhere("lifting", [f"out:={tmp_path}/run"], shell)
    assert python == str(checkout / ".conda/bin/python")
    assert "world" in plan.nodes
    assert not [name for name, value in variables.items() if "jazzy" in value]
    assert "RMW_IMPLEMENTATION" not in variables
    assert variables["ACTIVATED"] == "yes"
    assert (variables["ROS_DOMAIN_ID"], variables["NOTE"]) == ("7", shell["NOTE"])


def test_real_robots_get_another_ros_only_if_it_is_named(tmp_path, checkout, shell):
    arguments = ["backend:=hardware", f"config:={EXAMPLE}", f"out:={tmp_path}/run"]
    with pytest.raises(MissingError, match=r"No module named.*own ROS.*pip install '.*checkout'"):
        prepare_anywhere("lifting", arguments, shell)
    assert not (tmp_path / "run").exists()
    named = shell | {"HBRL_PYTHON": str(checkout / ".conda/bin/python")}
    (_, variables), plan = prepare_anywhere("lifting", arguments, named)
    assert plan.environment(variables)["ROS_DOMAIN_ID"] == "7"


def test_with_nothing_built_the_steps_are_given(checkout, shell):
    (checkout / ".conda/built").unlink()
    with pytest.raises(MissingError, match=f"No module named.*`make env` in {checkout}"):
        prepare_anywhere("lifting", [], shell)
    with pytest.raises(MissingError, match="nowhere/python cannot start"):
        prepare_anywhere("lifting", [], shell | {"HBRL_PYTHON": "nowhere/python"})


def test_bad_input_is_not_taken_for_a_missing_package(checkout):
    (checkout / ".conda/built").unlink()
    with pytest.raises(InputError, match=r"^seed: should be name:=value$"):
        prepare_anywhere("lifting", ["seed"], os.environ)


def test_the_doctor_needs_no_dependency(tmp_path, shell):
    command = [tmp_path / "venv/bin/python", "-m", "hbrl", "doctor"]
    done = subprocess.run(command, env=shell, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "hbrl: No module named 'typer'\n")
    assert "missing  twin" in done.stdout
    assert "python3 -m venv --system-site-packages" in done.stdout
    assert "make env" in done.stdout


def test_a_missing_middleware_is_named_in_one_line(tmp_path):
    with up("lifting", tmp_path / "run", "backend:=twin", RMW_IMPLEMENTATION="rmw_none") as run:
        assert run.wait() == 2
        (line,) = run.output.splitlines()
    assert line.startswith("hbrl: RMW_IMPLEMENTATION: this ROS 2 cannot load 'rmw_none'")
