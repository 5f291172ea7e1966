"""The entry point: the list of commands, and the one place where errors become messages."""

import gc
import signal
import sys
import warnings
from collections.abc import Callable
from importlib import import_module

from hbrl.core.cleanup import cleaned_up
from hbrl.core.errors import HbrlError, MissingError
from hbrl.core.home import stand_in_for_home
from hbrl.core.threads import keep_blas_to_one_thread
from hbrl.runs.interruption import answering_ctrl_c
from hbrl.runs.terminal import write_utf8
from hbrl.tasks.blame import blaming

COMMANDS = (
    "up",
    "call",
    "jog",
    "watch",
    "stand_in",
    "train",
    "resume",
    "evaluate",
    "show",
    "export",
    "report",
    "replay",
    "analyze",
    "reproduce",
    "calibrate",
    "new",
    "check",
    "doctor",
)
"""Each is a module of this package, which defines a function or a group of the same name."""


def main() -> None:
    """Run the command that the user typed."""
    write_utf8()
    stand_in_for_home()
    keep_blas_to_one_thread()
    gc.set_threshold(50_000)  # or imports spend a tenth of their time looking for garbage
    # A KeyboardInterrupt inside an import or the compiler prints a traceback, or is swallowed.
    # So Ctrl-C ends the process, except where a command enters an `Interruption` to clean up.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A result that is not finite gets a message of its own, and NumPy's would bury it.
    warnings.filterwarnings("ignore", "(overflow|invalid value) encountered", RuntimeWarning)
    try:
        with answering_ctrl_c(), cleaned_up(), blaming():
            _application()()
    except HbrlError as error:
        print(f"hbrl: {error}", file=sys.stderr)
        sys.exit(error.status)
    except ImportError as error:  # colcon installs this command, and none of its dependencies
        print(f"hbrl: {error}", file=sys.stderr)
        import_module("hbrl.cli.doctor").examine()
        sys.exit(MissingError.status)
    except OSError as error:
        sys.exit(f"hbrl: {error}")


def _application() -> Callable[[], None]:
    import typer

    app = typer.Typer(
        help="Design behavior-based robot controllers from a reward.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in COMMANDS:
        command = getattr(import_module(f"hbrl.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app
