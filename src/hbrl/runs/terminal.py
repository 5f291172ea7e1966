"""The standard streams."""

import io
import sys


def write_utf8() -> None:
    """Print rules, with their ≥ and τ, in any locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
