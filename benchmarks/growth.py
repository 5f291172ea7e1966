"""What ten times the size costs, along each dimension that users grow."""

import sys
from functools import cache, partial

from timing.cases import chosen, read_cases, scratch_folder
from timing.tables import GROWTH, growth, print_table


def row(scratch, start_up, case):
    idle, sizes = start_up(case.start_up), (case.size, case.times * case.size)
    cells = growth(case, idle, *(scratch.warm(case, size) for size in sizes))
    return [f"{sizes[0]:,} → {sizes[1]:,} {case.grows}", *cells]


def main():
    cases, start_ups = chosen("growth", __doc__), read_cases("start_up")
    with scratch_folder() as scratch:
        start_up = cache(lambda name: scratch.warm(start_ups[name]))
        failed = print_table(["Case", "Size", *GROWTH], cases, partial(row, scratch, start_up))
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
