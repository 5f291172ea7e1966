"""Markdown tables of measures, with each missed target marked."""

import sys

from timing.measuring import FailedError

MISSED = "**missed**"
SLACK = 1.2
"""Ten times the size may cost twelve times as much."""
NOISE = 0.1
"""By how much two start-ups may differ: this many CPU seconds, or this share if that is more."""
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


def growth(case, idle, small, large):
    """Fill the columns `GROWTH`, from the measures of a start-up and of a case's two sizes."""

    def ratio(more, less, noise=0.0):
        text = f"{max(more, noise) / max(less, noise):.1f}"
        holds = more <= SLACK * case.times * (max(less, 0.0) + noise)
        return f"{text} ({case.forced})" if case.forced and not holds else judged(text, holds)

    return [
        f"{small.wall:.1f} → {large.wall:.1f}",
        f"{small.cpu:.1f} → {large.cpu:.1f}",
        f"{small.megabytes:.0f} → {large.megabytes:.0f}",
        ratio(large.wall, small.wall),
        ratio(large.cpu - idle.cpu, small.cpu - idle.cpu, NOISE * max(1.0, idle.cpu)),
        ratio(large.megabytes, small.megabytes),
    ]
