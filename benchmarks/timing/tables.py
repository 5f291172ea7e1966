"""Markdown tables of measures, with each missed target marked."""

import sys

from timing.measuring import FailedError

MISSED = "**missed**"
TIMES, MOST = 10, 12.0
"""Ten times the size may cost twelve times as much."""
NOISE = 0.15
"""CPU seconds by which two start-ups may differ. Less work than this counts as this much."""
GROWTH = ["Wall, s", "CPU, s", "Peak, MB", "× wall", "× work", "× memory"]


def print_table(head, cases, row):
    """Print a Markdown row for each case. Go on past one that fails, and say if any did."""
    print(f"| {' | '.join(head)} |\n|{'---|' * len(head)}")
    failed = False
    for case in cases:
        try:
            cells = row(case)
        except FailedError as error:
            print(error, file=sys.stderr)
            cells, failed = ["**failed**", *[""] * (len(head) - 2)], True
        print(f"| `{case.name}` | {' | '.join(cells)} |", flush=True)
    return failed


def judged(text, holds):
    return text if holds else f"{text} {MISSED}"


def ratio(large, small, forced=""):
    """Word what ten times the size costs, marking a miss unless an algorithm forces it."""
    text, holds = f"{large / small:.1f}", large <= MOST * small
    return f"{text} ({forced})" if forced and not holds else judged(text, holds)


def growth(idle, small, large, forced=""):
    """Fill the columns `GROWTH`, from the measures of a start-up and of two sizes."""
    work = [max(each.cpu - idle.cpu, NOISE) for each in (large, small)]
    return [
        f"{small.wall:.1f} → {large.wall:.1f}",
        f"{small.cpu:.1f} → {large.cpu:.1f}",
        f"{small.megabytes:.0f} → {large.megabytes:.0f}",
        ratio(large.wall, small.wall, forced),
        ratio(*work, forced),
        ratio(large.megabytes, small.megabytes, forced),
    ]
