"""A real scheduler, and workers in processes of their own, all on loopback."""

import json
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import Client

from commands import files_in, refusal, started, succeeds
from hall import all_closed, processes_that, write_hall
from hbrl.core.places import share_folder
from launches import wait_for

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SET = ("train", "lifting-structure", "--runs", 8, "--sweep", "episodes=20,50")
EVOLUTION = ("train", "lifting-coevolution", "--set", "generations=8", "--set", "evaluations=40")

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Three workers. They run in a folder of their own, so no relative path is shared."""
    home, file = tmp_path_factory.mktemp("far"), tmp_path_factory.mktemp("dask") / "scheduler.json"
    with ExitStack() as stack:

        def start(role, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments]
            command += ["--scheduler-file", file]
            process = subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", file.parent)
        workers = {name: start("worker", "--name", name, *options) for name in "abc"}
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(Client(address, set_as_default=False, timeout=60))
        client.wait_for_workers(3, timeout=120)
        yield SimpleNamespace(
            address=address, client=client, scheduler=scheduler, workers=workers, home=home
        )


@pytest.mark.parametrize(("command", "victim"), [(SET, "a"), (EVOLUTION, "b")])
def test_results_equal_local_ones_though_a_worker_dies_at_work(cluster, command, victim):
    succeeds(*command, "--workers", 1, "--out", "here")
    workers = cluster.client.scheduler_info()["workers"]
    address = next(address for address, each in workers.items() if each["name"] == victim)
    with started(*command, "--scheduler", cluster.address, "--out", "there") as process:
        wait_for(Path("there").exists)
        cluster.workers[victim].send_signal(signal.SIGSTOP)  # so that it dies with a job in hand
        wait_for(lambda: cluster.client.processing()[address])
        cluster.workers[victim].kill()
        errors = process.communicate(timeout=240)[1]
    assert process.returncode == 0, errors
    assert files_in("there") == files_in("here")
    assert not list(cluster.home.iterdir())


def test_idle_workers_close_a_tasks_environment(cluster):
    write_hall()
    succeeds("train", "hall.py", "--set", "episodes=3", "--runs", 1, "--scheduler", cluster.address)
    assert len(processes_that("open")) > 1
    wait_for(all_closed)


@pytest.mark.parametrize("command", [SET, EVOLUTION])
def test_a_task_file_reaches_workers_that_cannot_read_it(cluster, command):
    succeeds("new", "mine", "--from", "lifting")
    succeeds(*command, "--set", "task=mine.py", "--workers", 1, "--out", "here")
    succeeds(*command, "--set", "task=mine.py", "--scheduler", cluster.address, "--out", "there")
    assert files_in("there") == files_in("here")


def test_trails_evolve_alike_on_a_floor_that_workers_cannot_read(cluster):
    shutil.copy(share_folder() / "config/floors/three-trails.png", "mine.png")
    changes = ("floor=mine.png", "generations=2", "childhood=200", "adulthood=200")
    command = ("train", "trails-evolution", *(f"--set={change}" for change in changes))
    succeeds(*command, "--workers", 1, "--out", "here")
    succeeds(*command, "--scheduler", cluster.address, "--out", "there")
    assert files_in("there") == files_in("here")


def test_a_workers_address_is_not_taken_for_the_schedulers(cluster):
    worker, *_ = cluster.client.nthreads()
    assert "a Worker answers there" in refusal(*SET, "--scheduler", worker)


def test_a_machine_with_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("hbrl.runs.cluster.PACKAGES", ("novel",))
    Path("novel-1.dist-info").mkdir()
    Path("novel-1.dist-info/METADATA").write_text("Name: novel\nVersion: 1\n")
    monkeypatch.syspath_prepend(Path.cwd())
    assert "has no novel, and needs novel 1" in refusal(*SET, "--scheduler", cluster.address)


def test_a_lost_scheduler_is_one_message_and_the_run_goes_on_here(cluster):
    command = ("train", "lifting-structure", "--runs", 30, "--set", "episodes=5")
    with started(*command, "--scheduler", cluster.address, "--out", "there") as process:
        wait_for(lambda: any(Path().glob("there/*/summary.json")))
        cluster.scheduler.kill()
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert errors.splitlines()[-1].startswith(f"hbrl: --scheduler {cluster.address}: it was lost")
    assert "Traceback" not in errors
    assert "Seeds 0 to 29" in succeeds("resume", "there", "--workers", 1)


@pytest.mark.parametrize(("listens", "cause"), [(False, "refused"), (True, "no answer")])
def test_an_unreachable_scheduler_starts_no_run(listens, cause, monkeypatch):
    monkeypatch.setattr("hbrl.runs.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        command = ("train", "lifting-structure", "--scheduler")
        line = refusal(*command, address)
        assert "leave it out" in refusal(*command, address, "--workers", 2)
        assert "unknown address scheme" in refusal(*command, address.replace("tcp", "foo"))
    assert f"--scheduler {address}: cannot reach" in line
    assert cause in line
    assert not list(Path().iterdir())
