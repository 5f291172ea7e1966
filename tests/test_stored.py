"""What earlier releases stored still opens, and means what it meant."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from commands import hbrl, succeeds
from hbrl.runs.families import read_policy
from hbrl.runs.yaml_file import read_mapping
from hbrl.tasks import load_task
from hbrl.tasks.rehearsal import Rehearsal

STORED = Path(__file__).parent / "stored/format-1"
OTHER_STARTERS = ("lifting-incremental", "rings", "grid")
TRAININGS = sorted(path.name for path in (STORED / "whole").iterdir())
LAUNCHES = sorted(path.name for path in (STORED / "ros").iterdir())
POLICIES = [f"whole/{x}" for x in TRAININGS if x != "set"] + [f"ros/{x}" for x in LAUNCHES]


def copy_of(name, tmp_path):
    return Path(shutil.copytree(STORED / name, tmp_path / name))


def roughly(text):
    """Allow for other vector instructions than those of the machine that stored it."""
    return pytest.approx(float(text), rel=1e-4)


def cells(file, number):
    def read(text):
        try:
            return number(text)
        except ValueError:
            return text

    with file.open() as lines:
        return [read(cell) for row in csv.reader(lines) for cell in row]


@pytest.mark.parametrize("name", TRAININGS)
def test_a_checkpoint_goes_on_to_the_result_that_it_would_have_had(name, tmp_path):
    folder, whole = copy_of(f"cut/{name}", tmp_path), STORED / "whole" / name
    succeeds("resume", folder)
    for metrics in whole.rglob("metrics.csv"):
        before, now = metrics.parent, folder / metrics.parent.relative_to(whole)
        assert cells(now / "metrics.csv", float) == cells(metrics, roughly)
        # What was learned is now set aside as a candidate if it does not beat its start.
        learned = next(now.glob("candidate.yaml"), now / "policy.yaml")
        old, new = read_mapping(before / "policy.yaml"), read_mapping(learned)
        # A layer that never acted now keeps its rank, where format 1 left it out.
        acted = [x for x in new.get("structure", ()) if x not in new.get("untested", ())]
        assert acted == [x for x in old.get("structure", ()) if x not in new.get("untested", ())]
        assert new.get("tables") == old.get("tables")
        old, new = (json.loads((each / "summary.json").read_text()) for each in (before, now))
        assert new["scores"]["learned"] == pytest.approx(old["scores"]["learned"], rel=1e-4)


@pytest.mark.parametrize("name", TRAININGS)
def test_a_finished_run_is_printed_and_reported(name, tmp_path):
    folder = copy_of(f"whole/{name}", tmp_path)
    assert f"Saved in {folder}" in succeeds("resume", folder)
    report = hbrl("report", folder, "--out", tmp_path / "report.html")
    assert (report.status, "left out" in report.err) == (0, False)


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_is_shown_and_earns_what_it_did(name):
    shown, stored = succeeds("show", STORED / name), read_mapping(STORED / name / "policy.yaml")
    assert all(layer in shown for layer in stored.get("structure", ["Reinforcer 1"]))
    summary = json.loads((STORED / name / "summary.json").read_text())
    if "reward" in (scores := summary["scores"].get("learned", {})):
        again = read_policy(STORED / name).evaluate(None, summary["seed"])
        assert again["reward"] == pytest.approx(scores["reward"], rel=1e-4)


@pytest.mark.parametrize("name", LAUNCHES)
def test_a_bag_is_reported(name, tmp_path):
    report = hbrl("report", STORED / "ros" / name / "bag", "--out", tmp_path / "report.html")
    assert (report.status, "left out" in report.err) == (0, False)


@pytest.mark.parametrize("name", ["lifting", "lifting-both", "hardware"])
def test_a_bag_is_replayed(name):
    assert "own policy gives all" in succeeds("replay", STORED / "ros" / name)


@pytest.mark.parametrize("name", ["lifter", "rover"])
def test_a_starter_still_trains(name, tmp_path):
    out = tmp_path / "run"
    succeeds("train", STORED / f"tasks/{name}.py", "--set", "episodes=40", "--out", out)
    assert read_policy(out).structure


@pytest.mark.parametrize(
    ("file", "origin"),
    [("lifter", "lifting"), *((f"old_{x.replace('-', '_')}", x) for x in OTHER_STARTERS)],
)
def test_a_starter_with_private_imports_is_the_task_that_it_was(file, origin):
    old, built_in = load_task(str(STORED / f"tasks/{file}.py")), load_task(origin)
    assert (old.robot, old.hand_design) == (built_in.robot, built_in.hand_design)
    rewards = [Rehearsal(x).run(x.indices(x.hand_design), 0).rewards for x in (old, built_in)]
    assert rewards[0].tolist() == rewards[1].tolist()
