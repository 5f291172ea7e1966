"""`hbrl show` and `export`, which print a controller."""

import sys
from typing import Annotated

import typer

from hbrl.cli.options import ControllerArgument, MuxNamespaceOption
from hbrl.core.errors import InputError, unknown


def show(files: ControllerArgument, namespace: MuxNamespaceOption = None) -> None:
    """Print a controller so that a person can read it."""
    from hbrl.mux.files import read_controller

    print(read_controller(files, namespace).describe())


def export(
    files: ControllerArgument,
    form: Annotated[
        str, typer.Option("--format", metavar="twist-mux|behavior-tree", help="What to write.")
    ] = "twist-mux",
    namespace: MuxNamespaceOption = None,
) -> None:
    """Print a structure for twist_mux or BehaviorTree.CPP v4."""
    from hbrl.mux.export import FORMATS
    from hbrl.mux.files import read_controller

    if form not in FORMATS:
        raise InputError(f"--format: {unknown('format', form, FORMATS)}")
    policy = read_controller(files, namespace)
    print(FORMATS[form](policy, f"{files[0]}: "), end="")
    if policy.values().keys() & {"tables", "exceptions"}:
        print("The learned tables are not exported; `hbrl show` words them.", file=sys.stderr)
