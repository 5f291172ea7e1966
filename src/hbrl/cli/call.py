"""`hbrl call`."""

from pathlib import Path
from typing import Annotated

import typer

from hbrl.cli.reaching import Domain, Namespace, reach
from hbrl.core.errors import InputError, unknown

SERVICES = {
    "enable": "let real robots move",
    "disable": "stop them",
    "reset": "clear a trip, which leaves them disabled",
    "pause": "have the robots stand",
    "resume": "go on",
    "freeze": "run the best policy so far, and stop learning",
    "unfreeze": "learn again",
    "save": "write the policy to a new file in the run's folder",
    "load": "run the policy in FILE, and stop learning",
}


def call(
    service: Annotated[str, typer.Argument(help="What to ask for.")],
    file: Annotated[Path | None, typer.Argument(help="For load: a policy file.")] = None,
    namespace: Namespace = "",
    domain: Domain = None,
) -> None:
    """Call one of a running launch's services."""
    if service not in SERVICES:
        raise InputError(unknown("service", service, SERVICES))
    if (service == "load") != (file is not None):
        raise InputError("load takes a policy file, and no other service does")
    with reach(namespace, domain) as console:
        print(console.load(str(file.absolute())) if file else console.call(service))


call.__doc__ = f"{call.__doc__}\n\n\b\n" + "\n".join(f"{x:<9} {y}" for x, y in SERVICES.items())
