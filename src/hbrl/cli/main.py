"""The entry point: the list of commands, and the one place where errors become messages."""

import gc
import signal
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from pkgutil import resolve_name

from hbrl.core.errors import HbrlError, MissingError
from hbrl.core.places import stand_in_for_home
from hbrl.core.process import cleaned_up, keep_blas_to_one_thread, write_utf8
from hbrl.registry import gathered
from hbrl.runs.interruption import answering_ctrl_c
from hbrl.tasks.blame import blaming

COMMANDS = (
    *("up:up", "live:call", "live:jog", "live:watch", "stand_in:stand_in"),
    *("train:train", "resume:resume", "evaluate:evaluate", "show:show", "show:export"),
    *("explain:explain", "report:report", "replay:replay", "analyze:analyze"),
    *("fit:fit", "ticks:ticks"),
    *("reproduce:reproduce", "new:new", "new:check", "doctor:doctor"),
)
"""Where each function or group of commands is in this package, as `module:name`."""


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
    for place in (*(f"hbrl.cli.{each}" for each in COMMANDS), *gathered("commands").values()):
        command = resolve_name(place)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=place.partition(":")[2])
        else:
            app.command(cls=getattr(command, "parser", None))(command)
    return app
