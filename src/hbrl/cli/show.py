"""`hbrl show`."""

from hbrl.cli.options import ControllerArgument


def show(files: ControllerArgument) -> None:
    """Print a controller so that a person can read it."""
    from hbrl.runs.controller_files import read_controller

    print(read_controller(files).describe())
