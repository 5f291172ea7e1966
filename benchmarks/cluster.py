"""What it costs to send work to other processes, and so how many of them one `hbrl` can feed.

The cluster is a scheduler and two workers on loopback. The `hbrl` process and the scheduler are
serial, so the work over their CPU time bounds the speed-up that any number of workers can give.
"""

import logging
import statistics
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster

from hbrl.runs.cluster import cluster_workers
from hbrl.runs.folder import RunFolder
from hbrl.runs.resolving import from_assignment, from_experiment
from hbrl.runs.run import Run
from hbrl.runs.run_set import RunSet, create_set
from hbrl.runs.sweep import variants
from hbrl.runs.workers import Workers, local_workers

REPEATS = 3
CASES = {
    "20 runs of `lifting-structure`": ("lifting-structure", [], 20),
    "2 runs of `lifting-coevolution`, 8 generations": ("lifting-coevolution", ["generations=8"], 2),
    "1 run of it, spread": ("lifting-coevolution", ["generations=8"], None),
}


def train(experiment: str, changes: list[str], runs: int | None, workers: Workers) -> None:
    wanted = variants([*from_experiment(experiment), *map(from_assignment, changes)], [])
    with tempfile.TemporaryDirectory() as folder:
        if runs:
            RunSet(create_set(wanted, runs, Path(folder))).complete(workers)
        else:
            Run(RunFolder.create(wanted[0].settings, Path(folder))).complete(workers)


def timed(case: tuple, workers: Workers) -> tuple[float, float]:
    """Return the median wall time and this process's CPU time. A median leaves out the warm-up."""
    walls, cpus = [], []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        train(*case, workers)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return statistics.median(walls), statistics.median(cpus)


def on_this_machine(case: tuple, count: int) -> tuple[float, float]:
    with local_workers(count) as workers:
        return timed(case, workers)


def idle_share(seconds: float = 3.0) -> float:
    """Return the share of a core that dask's heartbeats take, whatever work there is."""
    cpu = time.process_time()
    time.sleep(seconds)
    return (time.process_time() - cpu) / seconds


def main() -> None:
    local = {name: [on_this_machine(case, n) for n in (1, 2)] for name, case in CASES.items()}
    # The scheduler is a thread of this process, so its CPU time is counted with the client's.
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    )
    print("| Work | 1 process | 2 local workers | 2 on dask | CPU | Serial CPU on dask | Ratio |")
    print("|---|---|---|---|---|---|---|")
    with cluster, cluster_workers(cluster.scheduler_address) as workers:
        idle = idle_share()
        for name, ((alone, work), (forked, _)) in local.items():
            sent, serial = timed(CASES[name], workers)
            serial -= idle * sent
            times = " | ".join(f"{each:.2f} s" for each in (alone, forked, sent, work, serial))
            print(f"| {name} | {times} | {work / serial:.0f} |", flush=True)


if __name__ == "__main__":
    main()
