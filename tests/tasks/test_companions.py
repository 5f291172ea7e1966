"""A run keeps the modules and the data that its task needs, or says which have changed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pytest

from commands import files_in, refusal, succeeds
from hbrl.tasks import companions, load_task
from hbrl.tasks.files import FILES
from hbrl.tasks.loading import LOADED
from launches import HBRL
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

FEW = ("--set", "episodes=3")
HERE = "from pathlib import Path\nHERE = Path(__file__).parent\n"
WAYS = {
    "a module": ("from beside import SPEED", "beside.py", "SPEED = {}"),
    "a package": ("from parts.motor import SPEED", "parts/motor.py", "SPEED = {}"),
    "a module on a path of its own": (
        f"{HERE}import sys\nsys.path.insert(0, str(HERE.parent / 'lib'))\nfrom far import SPEED",
        "../lib/far.py",
        "SPEED = {}",
    ),
    "data by its folder": (
        f"{HERE}SPEED = float(np.loadtxt(HERE / 'maps' / f'{{1 + 1}}.csv'))",
        "maps/2.csv",
        "{}",
    ),
    "data by the working directory": (
        "SPEED = float(np.loadtxt('project/speed.csv'))",
        "speed.csv",
        "{}",
    ),
}


def project(code, file, text, speed=0.5):
    """Write a rover that drives at the speed that another file holds."""
    path = Path(os.path.normpath(f"project/{file}"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.format(speed))
    edits = ("import hbrl\n", f"import hbrl\n{code}\n"), ("return c.cruise", "return SPEED")
    return rover(UNCOMPILED, ("ticks=100", "ticks=5"), *edits, path="project/rover.py")


def as_a_new_process():
    FILES.clear()
    LOADED.clear()


def reward(run):
    return json.loads(succeeds("evaluate", run, "--episodes", 2, "--json"))["reward"]


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_counts_in_a_new_run_and_never_in_an_old_one(way, monkeypatch):
    succeeds("train", project(*WAYS[way]), *FEW, "--out", "old")
    before = reward("old")
    succeeds("train", project(*WAYS[way], speed=0.9), *FEW, "--out", "new")
    assert reward("new") > before == reward("old")
    as_a_new_process()
    assert reward("old") == before
    shutil.rmtree("project")
    shutil.copytree("old", "far/away")
    monkeypatch.chdir("far")
    as_a_new_process()
    assert reward("away") == before


def test_a_set_goes_on_with_workers_in_another_process_when_the_files_are_gone():
    task = project(*WAYS["a package"])
    succeeds("train", task, *FEW, "--runs", 3, "--workers", 2, "--out", "whole")
    shutil.rmtree("project")
    shutil.copytree("whole", "cut", ignore=shutil.ignore_patterns("seed-[12]", "summary.json"))
    ended = subprocess.run([*HBRL, "resume", "cut"], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    assert files_in("cut") == files_in("whole")


def test_a_worker_on_another_machine_is_sent_all_that_it_needs():
    name = load_task(project(*WAYS["a module"])).name
    sent = dict(FILES)
    shutil.rmtree("project")
    as_a_new_process()
    FILES.update(sent)
    assert load_task(name).behaviors[0].rule(None, None) == 0.5


def test_a_policy_goes_on_in_a_task_whose_data_was_edited():
    succeeds("train", project(*WAYS["a module"]), *FEW, "--out", "old")
    as_a_new_process()
    task = project(*WAYS["a module"], speed=0.9)
    succeeds("train", task, *FEW, "--set", "policy=old", "--out", "new")
    assert reward("new") > reward("old")


@pytest.mark.parametrize("cause", ["an absolute path", "its size"])
def test_a_file_that_is_read_where_it_was_is_named_when_it_changes(cause, monkeypatch):
    way = WAYS["data by the working directory"]
    if cause == "its size":
        monkeypatch.setattr(companions, "MAX_KEPT", 2)
    else:
        way = (way[0].replace("project", str(Path("project").absolute())), *way[1:])
    succeeds("train", project(*way), *FEW, "--out", "run")
    before = reward("run")
    as_a_new_process()
    assert reward("run") == before
    project(*way, speed=0.9)
    as_a_new_process()
    for command in ("evaluate", "resume"):
        assert "speed.csv: has changed since the run began" in refusal(command, "run")


def test_only_what_is_needed_is_kept_and_a_run_without_it_is_refused():
    code = f"{HERE}from beside import SPEED\n(HERE / 'log.txt').write_text('x')\nLATE = 'late.xml'"
    task = project(code + "\n(HERE / '.token').read_text()", *WAYS["a module"][1:])
    for name in ("late.xml", "unrelated.py", ".token"):
        Path("project", name).touch()
    succeeds("train", task, *FEW, "--out", "run")
    (archive,) = Path("run").glob("*.zip")
    with ZipFile(archive) as kept:
        assert set(kept.namelist()) == {"beside.py", "late.xml", companions.MANIFEST}
    archive.unlink()
    assert f"{archive.name} has or is gone" in refusal("evaluate", "run")


@pytest.mark.parametrize("fault", ["cut", "no manifest", "compressed", "a path that leaves it"])
def test_a_bad_archive_beside_a_moved_policy_is_refused_in_one_line(fault):
    succeeds("train", project(*WAYS["a module"]), *FEW, "--out", "run")
    shutil.copytree("run", "moved", ignore=shutil.ignore_patterns("settings.yaml"))
    (archive,), outside = Path("moved").glob("*.zip"), Path("outside").absolute()
    with ZipFile(archive) as kept:
        files = {name: kept.read(name) for name in kept.namelist()}
    manifest = json.loads(files.pop(companions.MANIFEST))
    if fault == "a path that leaves it":
        manifest["roots"].append(str(outside))
    if fault != "no manifest":
        files[companions.MANIFEST] = json.dumps(manifest)
    with ZipFile(archive, "w", ZIP_DEFLATED if fault == "compressed" else ZIP_STORED) as changed:
        for name, content in (files | {"map.bin": bytes(100_000)}).items():
            changed.writestr(name, content)
    if fault == "cut":
        archive.write_bytes(archive.read_bytes()[:500])
    as_a_new_process()
    assert f"{archive.name}: is damaged" in refusal("evaluate", "moved/policy.yaml")
    assert not outside.exists()


def test_a_stray_file_beside_a_task_hides_no_library():
    sys.modules.pop("colorsys", None)
    task = project("import colorsys\nSPEED = colorsys.ONE_THIRD", "colorsys.py", "{}")
    assert load_task(task).behaviors[0].rule(None, None) == pytest.approx(1 / 3)
