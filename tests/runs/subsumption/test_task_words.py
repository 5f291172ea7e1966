"""Reading a policy runs none of its maker's code, and leaves nothing out."""

import re
import shutil
from pathlib import Path

import pytest

import hbrl
from commands import refusal, succeeds
from hbrl.runs.families import inspect_policy, read_policy
from hbrl.runs.yaml_file import read_mapping, to_text
from hbrl.tasks import load_task
from hbrl.tasks.files import FILES
from hbrl.tasks.loading import LOADED
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

MARKING = ("import hbrl\n", "import hbrl\nopen('ran', 'w').close()\n")
STORED = Path(__file__).parents[2] / "stored/format-1/whole"


def shown(path):
    return inspect_policy(read_mapping(Path(path)), "", Path(path)).describe()


def edit(path, **values):
    Path(path).write_text(to_text(read_mapping(Path(path)) | values))


@pytest.fixture
def theirs():
    """A run that another process made, of a task that leaves a mark when its file is run."""
    task = rover(UNCOMPILED, MARKING, ("ticks=100", "ticks=5"))
    succeeds("train", task, "--set", "episodes=2", "--out", "run")
    edit("run/policy.yaml", structure=["creep"], untested=[], tuned={})
    Path("ran").unlink()
    LOADED.clear()
    FILES.clear()
    return "run/policy.yaml"


def test_a_policy_is_read_by_itself_after_its_structure_is_edited(theirs):
    edit(shutil.copy(theirs, "alone.yaml"), structure=["brake", "creep"])
    assert shown("alone.yaml").splitlines()[1:] == [
        "  1. brake: when the dock is under lead seconds away, reverse",
        "  2. creep: when gap < near, drive at gain times the gap",
        "Left out: drive",
        "Constants: lead = 0.5, cruise = 1, near = 1.5, gain = 0.3",
    ]
    edit("alone.yaml", structure=["brake", "crep"])
    with pytest.raises(hbrl.InputError, match=r"structure\[1\]: .*creep"):
        shown("alone.yaml")


def test_a_typed_policy_gets_its_words_from_the_text_of_the_file():
    rover(MARKING, ("[drive, creep,", "[hbrl.Behavior('go', drive), *others(), creep,"))
    Path("p.yaml").write_text("{format: 1, task: rover.py, structure: [creep, go, made]}")
    assert shown("p.yaml").splitlines()[1:] == [
        "  1. creep: when gap < near, drive at gain times the gap",
        "  2. go:    always, drive at cruise speed",
        "  3. made:  (only running the task's file would tell its rule)",
        "Constants: near = 1.5, gain = 0.3, cruise = 1",
    ]
    assert not Path("ran").exists()


def test_words_are_not_taken_for_those_of_another_version(theirs):
    rover(("When gap < near", "When close"), path="run/rover.py")
    edit(theirs, task="rover.py")
    assert "when close" in shown(theirs)


def test_an_old_policy_of_a_file_is_worded_as_its_task_would():
    old = shown(STORED / "new-from-lifting/policy.yaml").splitlines()
    same = read_policy(STORED / "new-from-lifting").changed({"task": "lifting"}).describe()
    assert old[1:] == [line for line in same.splitlines()[1:] if not line.startswith("Left out")]


def test_a_constant_that_no_docstring_names_is_shown():
    Path("p.yaml").write_text("{format: 1, task: lifting, structure: [hurry_up]}")
    rover(("When gap < near", "When close"))
    Path("q.yaml").write_text("{format: 1, task: rover.py, structure: [creep]}")
    assert "tilted = 5" in succeeds("show", "p.yaml")
    assert "Constants: near = 1.5" in succeeds("show", "q.yaml")


def test_a_long_table_is_shown_whole_but_not_at_the_end_of_a_run():
    cells = load_task("rings").behaviors[0].table
    table = dict.fromkeys(cells.states[3::51], cells.choices[1])
    policy = {"format": 1, "task": "rings", "structure": ["ring_0"], "tables": {"ring_0": table}}
    Path("p.yaml").write_text(to_text(policy))
    assert set(re.findall(r"x = \d+ and y = \d+", succeeds("show", "p.yaml"))) == set(table)
    assert len(read_policy(Path("p.yaml")).describe_briefly()) < 400


def test_a_misspelt_file_is_refused():
    Path("p.yaml").write_text("{format: 1, task: rovr.py, structure: []}")
    assert "rovr.py: No such file" in refusal("show", "p.yaml")


@pytest.mark.parametrize("command", ["show", "export"])
@pytest.mark.parametrize("typed", [False, True])
def test_a_command_runs_none_of_their_code(theirs, command, typed):
    if typed:
        Path(theirs).write_text("{format: 1, task: ../rover.py, structure: [creep]}")
    assert ("near = 1.5" if command == "show" else "timeout: 0.2") in succeeds(command, theirs)
    assert not Path("ran").exists()


def test_an_export_asks_for_a_tick_that_only_running_the_file_would_tell():
    rover(MARKING, ("dt=0.1", "dt=1 / 50"))
    Path("p.yaml").write_text("{format: 1, task: rover.py, structure: [creep]}")
    assert "p.yaml: constants.dt: " in refusal("export", "p.yaml")
    edit("p.yaml", constants={"dt": 0.02})
    assert "timeout: 0.04" in succeeds("export", "p.yaml")
    assert not Path("ran").exists()
