import os
import signal
from pathlib import Path

import psutil
import pytest

from commands import files_in, refusal, started, succeeds
from hbrl.runs.folder import RunFolder, locked
from hbrl.runs.progress import COMPILING
from hbrl.runs.resolving import Given, resolve
from launches import wait_for

SMALL = ("train", "lifting-structure", "--set", "episodes=4")
ENDLESS = ("train", "lifting-structure", "--set", "learn=none", "--set", "episodes=1e7")

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def times():
    return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def workers_of(process, count):
    children = psutil.Process(process.pid).children
    return wait_for(lambda: len(children()) == count and children())


@pytest.mark.parametrize("more", [(), ("--runs", 2, "--workers", 1)])
def test_resuming_what_has_finished_changes_nothing(more):
    out = succeeds(*SMALL, *more, "--out", "run")
    before = times()
    assert succeeds("resume", "run") == out
    assert times() == before


def test_a_run_over_ros_is_left_alone():
    folder = RunFolder.create(resolve([Given("task", "lifting"), Given("backend", "twin")]))
    folder.metrics.write_text("episode,reward\n1,2\n")
    before = files_in(".")
    assert f"policy:={folder.policy}" in refusal("resume", folder.path)
    assert files_in(".") == before


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("checkpoint.json", lambda text: text[:50], "is damaged"),
        ("checkpoint.json", lambda text: text.replace('"done": 4', '"done": 3'), "is damaged"),
        ("checkpoint.json", lambda text: text.replace('"format": 2', '"format": 3'), "is newer"),
        ("settings.yaml", lambda text: text.replace("seed: 0", "seed: 1"), "has changed"),
        ("metrics.csv", lambda text: text[:50], "has lost rows"),
    ],
)
def test_a_folder_that_was_meddled_with_is_refused(name, change, message):
    succeeds(*SMALL, "--out", "run")
    Path("run/summary.json").unlink()
    file = Path("run", name)
    file.write_text(change(file.read_text()))
    line = refusal("resume", "run")
    assert line.startswith(f"hbrl: {file}: ")
    assert message in line


def test_a_folder_without_a_run_is_refused():
    assert "gone: is not a run's folder" in refusal("resume", "gone")


def test_a_set_that_is_still_going_is_refused_and_so_are_its_runs():
    succeeds(*SMALL, "--runs", 1, "--out", "set")
    with locked(Path("set")):
        assert "still going" in refusal("resume", "set")
        assert "still going" in refusal("resume", "set/seed-0")


def test_ctrl_c_while_compiling_and_then_one_compilation_serves_all_later_runs(tmp_path):
    cold = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}}
    small = ("train", "rings-structure", "--set", "episodes=3")
    with started(*small, "--out", "broken", **cold) as process:
        assert process.stderr.readline() == COMPILING + "\n"
        wait_for(lambda: os.killpg(process.pid, signal.SIGINT) or process.poll() is not None)
        assert process.returncode == -signal.SIGINT
        assert process.stderr.read() == ""
    with started("resume", "broken", **cold) as process:
        assert process.communicate()[1].count(COMPILING) == 1
    cache = files_in("cache")
    with started(*small, "--out", "whole", **cold) as process:
        assert COMPILING not in process.communicate()[1]
    assert files_in("cache") == cache != {}
    assert files_in("broken") == files_in("whole") != {}


def test_ctrl_c_during_imports_is_quiet():
    with started(*ENDLESS) as process:
        wait_for(lambda: "pydantic" in Path(f"/proc/{process.pid}/maps").read_text())
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode != 0


def test_ctrl_c_saves_the_policy_and_says_how_to_go_on():
    with started(*ENDLESS, "--out", "my run") as process:
        wait_for(Path("my run/checkpoint.json").exists)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate()[1].endswith("Go on with: hbrl resume 'my run'\n")
        assert process.returncode == 130
    assert "top layer first" in succeeds("show", "my run")
    assert not Path("my run/summary.json").exists()


@pytest.mark.parametrize(
    ("end", "status", "message"),
    [
        (lambda parent, _: parent.kill(), -signal.SIGKILL, ""),
        (lambda parent, _: os.killpg(parent.pid, signal.SIGINT), 130, "hbrl resume set"),
        (lambda _, workers: workers[0].kill(), 1, "a worker process died"),
    ],
    ids=["kill", "ctrl-c", "worker"],
)
def test_no_worker_outlives_its_parent(end, status, message):
    with started(*ENDLESS, "--runs", 2, "--workers", 2, "--out", "set") as process:
        workers = workers_of(process, 2)
        end(process, workers)
        errors = process.communicate(timeout=120)[1]
        wait_for(lambda: not any(map(is_alive, workers)))
    assert process.returncode == status
    assert message in errors
    assert "Traceback" not in errors
