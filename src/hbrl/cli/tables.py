"""Tables for the terminal."""

from collections.abc import Sequence


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a blank line, and then the lines of a table whose columns are aligned."""
    # Names may come from a bag, and must not steer the terminal.
    cells = [[cell if cell.isprintable() else ascii(cell) for cell in row] for row in (head, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)]
