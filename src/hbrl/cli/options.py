"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

PolicyArgument = Annotated[
    Path, typer.Argument(metavar="POLICY", help="A policy file, or a run's folder.")
]
