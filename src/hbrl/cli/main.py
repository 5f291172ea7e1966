"""The entry point: the list of commands, and the one place where errors become messages."""

import sys

import typer

from hbrl.cli import evaluate, show, train
from hbrl.core.errors import HbrlError

app = typer.Typer(
    help="Design behavior-based robot controllers from a reward.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    train.train,
    evaluate.evaluate,
    show.show,
):
    app.command()(command)


def main() -> None:
    """Run the command that the user typed."""
    try:
        app()
    except HbrlError as error:
        print(f"hbrl: {error}", file=sys.stderr)
        sys.exit(error.status)
    except OSError as error:
        sys.exit(f"hbrl: {error}")
