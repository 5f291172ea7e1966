"""A run that is killed at any moment, on any number of workers, ends with the same files."""

import subprocess
import sys
from pathlib import Path

import pytest

from commands import files_in, hbrl, succeeds
from hbrl.runs.families import FAMILIES, family_of
from hbrl.runs.resolving import Given, resolve

HERE = Path(__file__).parent
SMALL = {"episodes": 4, "generations": 3, "population": 20, "evaluations": 20}
SMALL |= {"cycles": 600, "childhood": 1500, "adulthood": 1500}
WITH_A_TWIN = [task for task in FAMILIES if task != "mux"]
A_TASK_OF_EACH_FAMILY = {FAMILIES[task]: task for task in reversed(WITH_A_TWIN)}.values()
SYNONYMS = [("trails", "reinforcers"), ("trails", "child,adult")]
TRAININGS = [(task, learn) for task in A_TASK_OF_EACH_FAMILY for learn in family_of(task).trainings]
TRAININGS = [each for each in (*TRAININGS, ("lifting", "reinforcers")) if each not in SYNONYMS]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(HERE.parent), prepend=":")


def kill_and_resume(stride, task, *changes, more=()):
    """Return what each killed run had left, having checked that it resumes to the whole one."""
    Path("s.yaml").write_text(f"task: {task}\nseed: 3\n")
    command = ["train", "s.yaml", *(f"--set={change}" for change in changes), *more]
    subprocess.run([sys.executable, HERE / "killing.py", str(stride), *command], check=True)
    whole, left = files_in("whole"), []
    for folder in Path().glob("killed-*"):
        left.append({Path(name).name for name in files_in(folder)})
        if hbrl("resume", folder, "--workers", 1).status:
            assert all(name.endswith(".draft") for name in left[-1])  # it had not begun
            succeeds(*command, "--workers", 1, "--out", folder)
        assert files_in(folder) == whole, folder
    return left


@pytest.mark.parametrize(("task", "learn"), TRAININGS)
def test_every_training(task, learn):
    usual = resolve([Given("task", task), Given("learn", learn)]).model_dump()
    keys = set(usual).union(*(each for each in usual.values() if isinstance(each, dict)))
    small = [f"{key}={value}" for key, value in SMALL.items() if key in keys]
    left = kill_and_resume(14, task, f"learn={learn}", *small)
    assert any("checkpoint.json" in names and "policy.yaml" not in names for names in left)


def test_every_moment_of_a_run():
    left = kill_and_resume(1, "lifting", "episodes=2")
    assert {".settings.yaml.draft"} in left
    assert {"settings.yaml", "metrics.csv"} in left
    assert any(".summary.json.draft" in names for names in left)


def test_a_set_from_before_its_folders_to_after_its_runs():
    left = kill_and_resume(5, "lifting", "episodes=2", more=("--sweep", "goal=2,3"))
    assert {"runs.json"} in left
    assert any("summary.json" in names and "scores.csv" not in names for names in left)
