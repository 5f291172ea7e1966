"""Time a life on the trails beside plain C and JAX, which live the same lives with other dice."""

import ctypes
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from hbrl.robots.camera.compiled_lives import live
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.reinforcers import hand_written
from hbrl.runs.workers import local_workers

LIFE = TrailsConstants()
CYCLES = 2 * (LIFE.childhood + LIFE.adulthood)
FLOOR = LIFE.load_floor()
TABLES = [np.ascontiguousarray(each) for each in (FLOOR.colours, FLOOR.lines)]
GENES = hand_written(2).astype(np.float32)


def timed(run, clock, repeats=3):
    """Return the best time a cycle in ns, and the median fitness."""
    times = []
    for _ in range(repeats):
        start = clock()
        fitness = np.asarray(run())
        times.append(clock() - start)
    return min(times) / len(fitness) / CYCLES * 1e9, np.median(fitness)


def ours(spread=map):
    return live(LIFE, 0, range(96), GENES, spread).fitness


def plain_c():
    source = Path(__file__).parent / "peers/trails_life.c"
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "trails_life.so")
        subprocess.run(["cc", "-O3", "-shared", "-fPIC", source, "-o", built, "-lm"], check=True)
        life = ctypes.CDLL(str(built)).live
    life.restype = ctypes.c_double
    arguments = [each.ctypes for each in (*TABLES, GENES)] + [LIFE.childhood, LIFE.adulthood]
    return lambda: [life(*arguments, number) for number in range(32)]


def jax_on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    from peers import trails_life

    sizes = LIFE.childhood, LIFE.adulthood, 96
    return partial(trails_life.live.lower(*TABLES, GENES, *sizes).compile(), *TABLES, GENES)


def main():
    rows = {"hbrl, one core": timed(ours, time.process_time)}
    with local_workers(2) as workers:
        rows["hbrl, two cores (wall time)"] = timed(partial(ours, workers), time.perf_counter)
    rows["Plain C, -O3"] = timed(plain_c(), time.process_time)
    rows["JAX, 96 lives, one core"] = timed(jax_on_one_core(), time.process_time, repeats=1)
    print("| A life on the trails | ns a cycle | Speed against C | Median fitness |")
    print("|---|--:|--:|--:|")
    for name, (ns, fitness) in rows.items():
        print(f"| {name} | {ns:.1f} | {rows['Plain C, -O3'][0] / ns:.2f}x | {fitness:.2f} |")


if __name__ == "__main__":
    main()
