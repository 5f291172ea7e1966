"""`hbrl animate`."""

from pathlib import Path
from typing import Annotated

import typer

from hbrl.core.errors import InputError


def animate(
    policy: Annotated[Path, typer.Argument(help="A mobile robot's policy, or its run's folder.")],
    out: Annotated[Path, typer.Option(help="The GIF to write.")] = Path("patrol.gif"),
    seed: Annotated[int, typer.Option(min=0, max=2**61, help="Picks the episode.")] = 0,
) -> None:
    """Draw one episode of a mobile robot's twin, with its path coloured by behavior."""
    from hbrl.robots.mobile.pictures import write_animation

    if out.suffix.lower() != ".gif" or out.exists():
        raise InputError(f"--out: should be a .gif file that does not exist yet, not {out}")
    write_animation(policy, out, seed)
    print(f"Wrote {out}")
