"""Whether ROS 2 is here, and how to get it."""

import os
import subprocess
import sys
from functools import cache
from importlib import import_module

from hbrl.core.errors import MissingError

MODULES = (
    "rclpy.experimental",
    "diagnostic_msgs.msg",
    "geometry_msgs.msg",
    "nav_msgs.msg",
    "rosgraph_msgs.msg",
    "sensor_msgs.msg",
    "std_msgs.msg",
    "std_srvs.srv",
    "visualization_msgs.msg",
)


def require_ros() -> None:
    """Raise a `MissingError` unless all that the nodes import from ROS 2 can be imported."""
    if (middleware := os.environ.get("RMW_IMPLEMENTATION")) and not _loads(middleware):
        raise MissingError(
            f"RMW_IMPLEMENTATION: this ROS 2 cannot load {middleware!r:.60}; install that"
            " middleware, or unset the variable"
        )
    for name in MODULES:
        try:
            import_module(name)
        except ImportError as error:
            raise MissingError(
                f"ROS 2 is missing ({str(error).splitlines()[0]}); source ROS 2 Jazzy (rclpy"
                " 7.1.4) or later, or in hbrl's checkout run `make env` or `pip install '.[ros]'`"
            ) from None


@cache
def _loads(middleware: str) -> bool:
    """Try a middleware in another process, since rcl ends one in which it cannot load it."""
    variables = os.environ | {"RMW_IMPLEMENTATION": middleware}
    probe = [sys.executable, "-Pc", "import rclpy.node"]
    errors = subprocess.run(probe, env=variables, capture_output=True, check=False).stderr
    return b"RMW implementation" not in errors
