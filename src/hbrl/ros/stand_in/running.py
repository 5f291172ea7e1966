"""Start a stand-in, out of reach of real robots unless told otherwise."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pkgutil import resolve_name

from hbrl.core.errors import InputError
from hbrl.ros.context import own_context
from hbrl.ros.isolation import connected, isolated
from hbrl.ros.preparing import settings_from
from hbrl.ros.stand_in import STAND_INS
from hbrl.ros.stand_in.node import Flaws
from hbrl.ros.transport import udp_only
from hbrl.runs.settings import Launch


def run(name: str, arguments: Sequence[str], flaws: Flaws, stop: Callable[[], bool]) -> None:
    """Run the stand-in for `hbrl up NAME backend:=hardware ARGUMENTS` until `stop` says so."""
    if (kind := STAND_INS.get(name.partition("-")[0])) is None:
        raise InputError(f"{name} has no stand-in; choose from {', '.join(STAND_INS)}")
    settings, _ = settings_from(name, [*arguments, "backend:=hardware"])
    launch = settings.launch or Launch()
    environment = isolated(os.environ, launch.domain, launch.discovery or "localhost")
    os.environ.clear()
    os.environ.update(connected(environment, None, None))
    with (
        udp_only(),
        own_context() as context,
        closing(resolve_name(kind)(settings, flaws, context)) as node,
    ):
        names = ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE")
        export = " ".join(f"{each}={environment[each]}" for each in names)
        print(f"The stand-in is up. In other terminals: export {export}", file=sys.stderr)
        node.run(stop)
