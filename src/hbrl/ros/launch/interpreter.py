"""Which Python `ros2 launch` starts the nodes in, and with which variables.

`ros2 launch` reads this, so it needs only the standard library.
"""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hbrl.core.errors import InputError, MissingError
from hbrl.core.places import checkout
from hbrl.ros.arguments import NO_SCOPE, Scope
from hbrl.ros.launch.plan import LaunchPlan

PREFERENCES = ("ROS_", "RCUTILS_", "FASTDDS_", "FASTRTPS_", "GZ_IP")
"""How the variables start that say what the user wants of ROS and Gazebo, not where they are."""


class Interpreter(NamedTuple):
    """A Python, and the environment that it needs."""

    python: str
    variables: Mapping[str, str]

    def plan(self, name: str, arguments: Sequence[str], scope: Scope) -> LaunchPlan:
        """Have this Python prepare a run. A `MissingError` says why it cannot.

        Args:
            name: The launch's name.
            arguments: Its arguments, each as `name:=value`.
            scope: What an including launch file has set.
        """
        command = [self.python, "-Pm", "hbrl.ros.launch.preparing", name, *arguments]
        try:
            answer = subprocess.run(
                command,
                input=json.dumps(scope),
                env=self.variables,
                capture_output=True,
                text=True,
                check=False,
            )
        except OSError as error:
            raise MissingError(f"{self.python} cannot start: {error.strerror}") from None
        reason = answer.stderr.strip()
        if answer.returncode == InputError.status:
            raise InputError(reason)
        if answer.returncode:
            last_line = reason.rpartition("\n")[2]
            raise MissingError(f"{self.python} cannot run the nodes ({last_line})")
        sys.stderr.write(answer.stderr)
        return LaunchPlan(*json.loads(answer.stdout.splitlines()[-1]))


def prepare_anywhere(
    name: str, arguments: Sequence[str], shell: Mapping[str, str], scope: Scope = NO_SCOPE
) -> tuple[Interpreter, LaunchPlan]:
    """Prepare a run in the Python that HBRL_PYTHON names, or else in the first that can run it.

    The shell's own comes first: the venv's, or this one. A simulation may fall back on the
    environment that `make env` built. Real robots may not, since that holds a ROS of its own, and
    different releases or middlewares need not hear each other.

    Args:
        name: The launch's name.
        arguments: Its arguments, each as `name:=value`.
        shell: The environment variables of `ros2 launch`.
        scope: What an including launch file has set.
    """
    if named := shell.get("HBRL_PYTHON"):
        chosen = _built_at(Path(named).absolute().parent.parent, shell) or Interpreter(named, shell)
        return chosen, chosen.plan(name, arguments, scope)
    venv = shell.get("VIRTUAL_ENV")
    own = Interpreter(f"{venv}/bin/python" if venv else sys.executable, shell)
    try:
        return own, own.plan(name, arguments, scope)
    except MissingError as error:
        lack = error
    if built := _built_at(built_prefix(), shell):
        plan = built.plan(name, arguments, scope)
        if plan.simulated:
            return built, plan
        plan.discard_if_unused()
        raise MissingError(f"{lack}; real robots need your own ROS, so {venv_steps()}")
    raise MissingError(f"{lack}; for a simulation {make_steps()}; for real robots {venv_steps()}")


def built_prefix() -> Path | None:
    """Return the environment that `make env` has built in hbrl's checkout, if there is one."""
    folder = checkout()
    return folder / ".conda" if folder and _is_built(folder / ".conda") else None


def make_steps() -> str:
    """Say how to give `ros2 launch` an environment with Gazebo."""
    if folder := checkout():
        return f"run `make env` in {folder}"
    return "run `make env` in a checkout of hbrl, and set HBRL_PYTHON to its .conda/bin/python"


def venv_steps() -> str:
    """Say how to give the Python of a sourced ROS what hbrl needs, and keep its NumPy."""
    return (
        "run `python3 -m venv --system-site-packages ~/hbrl-venv && . ~/hbrl-venv/bin/activate"
        f" && pip install {shlex.quote(str(checkout() or 'HBRL_CHECKOUT'))}"
        " $(pip freeze | grep ^numpy==)`"
    )


def _is_built(prefix: Path) -> bool:
    return prefix.name == ".conda" and (prefix / "built").is_file()


def _built_at(prefix: Path | None, shell: Mapping[str, str]) -> Interpreter | None:
    """Enter an environment of `make env` as make does, away from the ROS that is sourced."""
    if prefix is None or not _is_built(prefix):
        return None
    isolate, script = prefix.parent / "tools/isolated", '. "$0/activate" >&2 && exec env -0'
    listing = os.fsdecode(subprocess.check_output([isolate, "sh", "-c", script, prefix], env=shell))
    variables = dict(entry.split("=", 1) for entry in listing.split("\0") if entry)
    for name, value in shell.items():
        if name.startswith(PREFERENCES) and name != "ROS_DISTRO":
            variables[name] = value
    return Interpreter(str(prefix / "bin/python"), variables)
