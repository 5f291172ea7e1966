"""`hbrl doctor`. It needs only the standard library, so that it runs where nothing else does."""

import os
import platform
import re
import shutil
import sys
from collections.abc import Callable
from importlib.util import find_spec

from hbrl.core.errors import MissingError

SHOWN = ("hbrl", "numba", "numpy", "pydantic")


def doctor() -> None:
    """Say what is installed, what is missing, and how to get it.

    The status is 1 unless `hbrl up lifting` can run.
    """
    sys.exit(0 if examine() else 1)


def examine() -> bool:
    """Print a line for each part, and return whether `hbrl up lifting` can run."""
    checks: tuple[tuple[str, Callable[[], str], str], ...] = (
        ("twin", _twin, "train, evaluate, show"),
        ("ROS 2", _ros, "hbrl up"),
        ("Gazebo", _gazebo, "backend:=gazebo"),
        ("window", _window, "gui:=true"),
        ("launch", _launch, "ros2 launch"),
        (".conda", _built, "ros2 launch from a Python without Gazebo"),
    )
    missing = set()
    for name, check, use in checks:
        try:
            print(f"ok       {name:<7} {check()}")
        except MissingError as error:
            print(f"missing  {name:<7} needed for {use}: {error}")
            missing.add(check)
    return not missing & {_twin, _ros, _gazebo}


def _twin() -> str:
    from importlib.metadata import PackageNotFoundError, requires, version

    from hbrl.ros.launch.interpreter import venv_steps

    try:
        always = [re.split("[<>=]", each)[0] for each in requires("hbrl") or () if ";" not in each]
        found = {name: version(name) for name in (*SHOWN, *always)}
    except PackageNotFoundError as error:
        raise MissingError(f"{sys.executable} has no {error.name}; {venv_steps()}") from None
    versions = [f"{name} {found[name]}" for name in SHOWN]
    return ", ".join([*versions, f"Python {platform.python_version()}"])


def _ros() -> str:
    from hbrl.ros.launch.installation import require_ros

    require_ros()
    if find_spec("ros_wheels_bootstrapper"):
        return "a third party's build, from the ros-* wheels"
    return f"{os.environ.get('ROS_DISTRO', 'a build')} that you have sourced"


def _gazebo() -> str:
    from hbrl.gazebo.bindings import bindings

    return f"{bindings().release}, with its Python bindings"


def _window() -> str:
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if not shutil.which("gz"):
        raise MissingError("no `gz` command; it comes with Gazebo")
    if not display:
        raise MissingError("no DISPLAY; use a desktop, or `ssh -X`")
    return f"on display {display}"


def _launch() -> str:
    command = shutil.which("ros2")
    if not command:
        raise MissingError("no `ros2` command; source ROS 2, or use `hbrl up`, which needs none")
    return command


def _built() -> str:
    from hbrl.ros.launch.interpreter import built_prefix, make_steps

    if prefix := built_prefix():
        return f"{prefix}, where `ros2 launch` starts a simulation that this Python cannot run"
    raise MissingError(make_steps())
