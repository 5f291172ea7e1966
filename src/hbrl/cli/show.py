"""`hbrl show`."""

from hbrl.cli.options import ControllerArgument, MuxNamespaceOption


def show(files: ControllerArgument, namespace: MuxNamespaceOption = None) -> None:
    """Print a controller so that a person can read it."""
    from hbrl.runs.controller_files import read_controller

    print(read_controller(files, namespace).describe())
