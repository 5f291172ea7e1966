import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from commands import files_in, refusal, succeeds
from hbrl.runs.families import family_of
from hbrl.runs.yaml_file import read_mapping

SMALL = ("train", "lifting-structure", "--set", "episodes=4")

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "hbrl", "--help"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "pydantic", "rclpy", "gz", "matplotlib", "distributed"}


def test_each_run_gets_a_new_folder():
    outs = [succeeds(*SMALL).split()[-1] for _ in range(2)]
    assert outs[0] != outs[1]
    assert files_in(outs[0]) == files_in(outs[1])
    names = {"settings.yaml", "policy.yaml", "metrics.csv", "summary.json", "checkpoint.json"}
    names |= {"best.csv"}
    assert files_in(outs[0]).keys() == names


def test_the_settings_file_holds_every_value_and_repeats_the_run():
    succeeds(*SMALL, "--out", "start")
    succeeds(*SMALL, "--set", "policy=start", "--set", "goal=2", "--seed", 5, "--out", "first")
    Path("start/policy.yaml").unlink()
    succeeds("train", "first/settings.yaml", "--out", "second")
    assert files_in("first") == files_in("second")

    stored, family = read_mapping(Path("first/settings.yaml")), family_of("lifting")
    schema = family.trainings["structure"].Settings
    assert stored.keys() == schema.model_fields.keys() - {"launch", "hardware"}
    sections = schema.sections(stored) | {"constants": type(family.constants("lifting"))}
    for name, section in sections.items():
        assert stored[name].keys() == section.model_fields.keys() - {"uncertainty"}  # if empty


def test_a_later_value_overrides_an_earlier_one():
    succeeds(*SMALL, "--set", "goal=1", "--set", "constants.goal=2", "--out", "run")
    assert read_mapping(Path("run/settings.yaml"))["constants"]["goal"] == 2


def test_a_sweep_runs_each_value_on_the_same_seeds():
    sweep = ("--sweep", "goal=2,3", "--sweep", "pinned=[],[stop]")
    out = succeeds(*SMALL, *sweep, "--runs", 2, "--seed", 7, "--workers", 1, "--out", "set")
    succeeds(*SMALL, "--set", "goal=3", "--set", "pinned=[stop]", "--seed", 8, "--out", "alone")
    assert files_in("set/goal=3,pinned=stop/seed-8") == files_in("alone")

    def rewards(variant):
        files = (Path("set", variant, f"seed-{seed}/summary.json") for seed in (7, 8))
        return [json.loads(file.read_text())["scores"]["learned"]["reward"] for file in files]

    first, *_, last = json.loads(Path("set/summary.json").read_text())["variants"]
    difference = (sum(rewards(last["name"])) - sum(rewards(first["name"]))) / 2
    assert last["difference"]["reward"]["mean"] == pytest.approx(difference)
    assert f"{difference:.3f} ± " in out
    with Path("set/scores.csv").open() as file:
        assert rewards(last["name"])[1] in [float(row["value"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("more", [(), ("--runs", 2), ("--set", "learn=coevolution")])
def test_a_reward_that_is_not_finite_ends_the_run(more):
    huge = ("--set", "rise_weight=1e308", "--set", "rest_weight=1e308")
    message = refusal("train", "lifting-structure", *huge, *more, "--out", "run")
    assert "reward is " in message
    assert "should be finite" in message
    assert not list(Path().rglob("summary.json"))
