"""A stored run outlives new settings, and still notices an edit."""

import json
import shutil
from pathlib import Path

import pytest

from commands import refusal, succeeds
from hbrl.core.errors import InputError
from hbrl.runs import formats as migrations
from hbrl.runs.checkpoint import Checkpoint
from hbrl.runs.families import family_of, read_policy
from hbrl.runs.folder import RunFolder
from hbrl.runs.formats import FORMAT
from hbrl.runs.resolving import read_settings

CUT = Path(__file__).parents[1] / "stored/format-1/cut"


def saved(path):
    folder = RunFolder(path)
    return Checkpoint(folder, read_settings(folder.settings))


@pytest.mark.parametrize("written_by", ["an old release", "this release"])
def test_a_new_setting_does_not_stop_a_resume(written_by, tmp_path, monkeypatch):
    path = CUT / "race"
    if written_by == "this release":
        succeeds("train", "structure", "--set", "episodes=9", "--out", path := tmp_path / "run")
    done, training = saved(path).mark.done, family_of("lifting").trainings["structure"]

    class Later(training.Settings):
        novel: int = 7

    monkeypatch.setattr(training, "Settings", Later)
    assert (saved(path).settings.novel, saved(path).mark.done) == (7, done)


@pytest.mark.parametrize(("run", "file"), [("race", "settings.yaml"), ("set", "runs.json")])
def test_an_edit_of_old_settings_is_refused(run, file, tmp_path):
    edited = Path(shutil.copytree(CUT / run, tmp_path / run)) / file
    edited.write_text(edited.read_text().replace("4.5", "4.4"))
    line = refusal("resume", edited.parent)
    assert "has changed since the run began" in line
    assert file in line


def test_each_kind_of_file_goes_through_its_migrations(tmp_path, monkeypatch):
    monkeypatch.setitem(migrations.CHECKPOINT, 1, [lambda old: old.update(state={"new": 1})])
    monkeypatch.setitem(migrations.POLICY, 1, [lambda old: old.update(structure=["stop"])])
    assert json.loads(saved(CUT / "race").mark.state) == {"new": 1}
    (typed := tmp_path / "policy.yaml").write_text("{format: 1, task: lifting, structure: []}")
    assert (read_policy(typed).structure, read_policy(typed).format) == (["stop"], FORMAT)
    monkeypatch.setitem(migrations.SETTINGS, 1, [lambda old: old.update(seed=old["seed"] + 5)])
    assert read_settings(CUT / "race/settings.yaml").seed == 5
    typed.write_text("{format: 1, task: lifting}")
    assert read_settings(typed).seed == 0


def test_a_file_that_a_migration_cannot_take_is_named():
    with pytest.raises(InputError, match=r"^mine: is not as format 1 has it: 'seed'"):
        migrations.migrated({"format": 1}, {1: [lambda old: old["seed"]]}, "mine: ")
