"""How long each command takes to start: at first, later, and from a read-only install."""

import sys
from functools import partial

import hbrl
from hbrl.core.places import PLACES
from timing.cases import COMPILED, ROOT, chosen, scratch_folder
from timing.tables import judged, print_table

FIRST, LATER = 30.0, 2.0
"""The targets, in seconds."""
WORKING = r"(episode|generation|window) \d+/|is up|^1 of \d+: "
"""A line that shows work done. A command that prints none is timed to its end."""
READ_ONLY = 'while [ "$1" != -- ]; do mount --bind -o ro "$1" "$1" || exit; shift; done; shift'


def row(scratch, case):
    if not case.compiles:
        return ["", "", *later_run(scratch.warm(case))]
    cache = scratch.new_folder()
    first, later = (scratch.measure(case, NUMBA_CACHE_DIR=cache) for _ in range(2))
    return [*first_run(first), *later_run(later)]


def first_run(result):
    notice = result.first("Compiling")
    said = judged("never", False) if notice is None else f"{notice:.1f}"
    return [judged(f"{result.wall:.1f}", result.wall < FIRST), said]


def working(result):
    """Word the time to the first work. A later run must not compile."""
    if result.first(COMPILED) is not None:
        return judged("compiles again", False)
    seconds = result.first(WORKING) or result.wall
    return judged(f"{seconds:.2f}", seconds < LATER)


def later_run(result):
    return [working(result), f"{result.wall:.2f}", f"{result.cpu:.2f}", f"{result.megabytes:.0f}"]


def read_only(scratch, case, home, *locked):
    """Time a second run, in a mount namespace where hbrl and Python cannot be written."""
    folders = [str(each) for each in (*hbrl.__path__, ROOT, sys.prefix, *locked)]
    script = f'{READ_ONLY}; exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *folders, "--"]
    places = dict.fromkeys([*PLACES, "NUMBA_CACHE_DIR", "MPLCONFIGDIR", "ROS_LOG_DIR"])
    places |= {"HOME": home, "TMPDIR": scratch.folder}
    scratch.measure(case, wrapper=wrapper, **places)
    return working(scratch.measure(case, wrapper=wrapper, **places))


def main():
    cases = chosen("start_up", __doc__)
    with scratch_folder() as scratch:
        head = [
            "Case",
            "First run, s",
            "Says so after, s",
            "Later: works after, s",
            "Ends after, s",
        ]
        failed = print_table(
            [*head, "CPU, s", "Peak, MB"],
            cases,
            partial(row, scratch),
        )
        print()
        home, locked = scratch.new_folder(), scratch.new_folder()
        failed |= print_table(
            ["Case", "Read-only install: works after, s", "And a read-only home, s"],
            [case for case in cases if case.read_only],
            lambda case: [read_only(scratch, case, home), read_only(scratch, case, locked, locked)],
        )
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
