"""`hbrl explain`, the worst episodes of `hbrl evaluate`, and the report on each."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import hbrl
from commands import refusal, succeeds
from hbrl.reports.findings import findings_in
from hbrl.reports.reading import read_subjects
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
GOOD = "structure=brake,creep,drive"


def explained(*settings, more=()):
    changes = (word for each in settings for word in ("--set", each))
    return json.loads(succeeds("explain", rover(), *changes, "--episodes", 32, "--json", *more))


def rewards(**changes):
    return np.array(hbrl.hand_design(rover()).evaluate(32, **changes)["per_episode"]["reward"])


def rows_in(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_each_effect_is_the_paired_difference_of_two_evaluations():
    layers = ["brake", "creep", "drive"]
    effects = {x["words"]: x["effects"]["reward"] for x in explained(GOOD, "cruise=1.4")["changes"]}
    others = {
        "drop creep": rewards(structure=["brake", "drive"], cruise=1.4),
        "swap brake and creep": rewards(structure=["creep", "brake", "drive"], cruise=1.4),
        "put cruise back from 1.4 to 1": rewards(structure=layers),
    }
    for words, other in others.items():
        gaps = other - rewards(structure=layers, cruise=1.4)
        margin = 2.0395 * gaps.std(ddof=1) / 32**0.5  # Student's t for 31 degrees of freedom
        assert effects[words] == pytest.approx({"difference": gaps.mean(), "margin": margin}, 1e-4)


def test_explain_and_the_report_both_point_at_a_wrong_order_and_its_dead_layers():
    found = explained("structure=drive,creep,brake", more=("--out", "why"))
    (subject,) = read_subjects(Path("why/bag"))
    for findings in found["findings"], [x.model_dump() for x in findings_in(subject.bag, subject)]:
        assert {x["names"][0] for x in findings if x["kind"] == "dead layer"} == {"creep", "brake"}
        assert next(x for x in findings if x["kind"] == "wrong order")["names"][1] == "drive"
    succeeds("report", "why", "--out", "why.html", "--figures", "figures")
    assert "Try --set structure=" in Path("why.html").read_text()
    assert len(rows_in("figures/changes.csv")) == len(found["changes"])


def test_control_is_shown_by_its_path_into_a_nested_policy():
    rover(UNCOMPILED, path="inner.py")
    Path("inner.yaml").write_text("task: inner.py\nstructure: [creep, drive, brake]\nformat: 2\n")
    layers = "[brake, hbrl.load_policy('inner.yaml').as_behavior('dock')]"
    task = rover(UNCOMPILED, ("[drive, creep, brake]", layers))
    found = json.loads(succeeds("explain", task, "--episodes", 2, "--json", "--out", "why"))
    shares = {each["behavior"]: each["controls"] for each in found["layers"]}
    assert shares["dock > creep"] + shares["dock > drive"] == pytest.approx(shares["dock"])
    assert ["dock > brake"] in [each["names"] for each in found["findings"]]
    succeeds("report", "why/bag", "--figures", "figures")
    drawn = {x["behavior"]: float(x["share"]) for x in rows_in("figures/reward-by-behavior.csv")}
    assert drawn["dock > creep"] == pytest.approx(shares["dock > creep"])
    assert "robot 0 dock > creep controls" in rows_in("figures/timeline.csv")[0]


def test_python_gives_what_the_command_does():
    assert hbrl.hand_design(rover()).explain(32) == explained()


def test_the_worst_episodes_are_recorded_replayed_and_drawn():
    options = ("--set", GOOD, "--set", "near=2", "--episodes", 40, "--worst", 3, "--json")
    scores = json.loads(succeeds("evaluate", rover(), *options, "--out", "worst"))
    order = np.argsort(scores["per_episode"]["reward"])[:3]
    (subject,) = read_subjects(Path("worst"))
    ticks = subject.bag.ticks
    assert sorted(order) == np.unique(ticks.episodes).tolist()
    for episode in order:
        total = ticks.rewards[ticks.episodes == episode].sum()
        assert total == pytest.approx(scores["per_episode"]["reward"][episode])
    assert "gives all 300" in succeeds("replay", "worst", "--task", "rover.py")

    succeeds("report", "worst/bag", "--out", "a.html", "--figures", "a", "--observe", "speed")
    first = rows_in("a/timeline.csv")[0]
    assert (float(first["episode"]), "team speed" in first) == (order[0] + 1, True)
    assert "team gap" not in first
    assert "near: 2" in Path("a.html").read_text().partition("Findings</h2>")[0]
    assert "choose from gap, speed" in refusal("report", "worst", "--observe", "tilt")


def test_the_curve_of_the_best_policy_ends_with_what_was_learned():
    succeeds("train", rover(), "--set", "episodes=200", "--out", "run")
    first, *_, last = rows_in("run/best.csv")
    learned = hbrl.load_policy(next(Path("run").glob("candidate.yaml"), "run"))
    assert (first["episode"], first["reward"]) == ("0", last["reward.hand_design"])
    assert float(last["reward"]) == pytest.approx(learned.evaluate(128)["reward"])
    assert {name: float(last[f"tuned.{name}"]) for name in learned.tuned} == learned.tuned != {}
    succeeds("report", "run", "--figures", "figures")
    assert float(rows_in("figures/best-so-far.csv")[-1]["mean"]) == float(last["reward"])
    assert {row["constant"] for row in rows_in("figures/tuned.csv")} >= {*learned.tuned}

    Path("run/summary.json").unlink()  # as Ctrl-C leaves it
    assert "hbrl resume" in read_subjects(Path("run"))[0].notes[0]
    Path("run/policy.yaml").unlink()
    assert "killed" in read_subjects(Path("run"))[0].notes[0]


def test_refusals():
    assert "--worst: needs --out" in refusal("evaluate", "lifting", "--worst", 3)
    assert "choose from reward" in refusal("evaluate", "lifting", "--by", "bumps", "--out", "x")
    assert "--worst: at most" in refusal("evaluate", "lifting", "--worst", 10**6, "--out", "x")
    assert "no layers" in refusal("explain", "lifting", "--set", "structure=[]")
    assert list(Path().iterdir()) == []
    Path("mine").touch()
    assert "is taken" in refusal("explain", "lifting", "--out", ".")
