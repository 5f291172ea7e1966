"""`hbrl.read_ticks`, `hbrl ticks`, and `hbrl replay` on a plain bag."""

import csv
import io
import math

import numpy as np
import pytest

import hbrl
from bags import edited, without, write_bag
from commands import refusal, succeeds
from driven_robots import Base, in_order, scan
from mobile_robots import room_task


def test_a_runs_ticks_add_up_to_its_metrics_and_match_its_policy(run):
    ticks = hbrl.read_ticks(run)
    assert {len(each) for each in ticks.values()} == {4 * 50 * 3}
    with (run / "metrics.csv").open() as file:
        for row in csv.DictReader(file):
            own = ticks["episode"] == int(row["episode"])
            assert ticks["reward"][own].sum() / 3 == pytest.approx(float(row["reward"]))
            assert set(ticks["controller"][own]) <= {"(nobody)", *row["structure"].split(" > ")}
    heights, speeds = (ticks[x][:150:3] for x in ("observation.height", "command.speed"))
    assert np.diff(heights) == pytest.approx(0.005 * speeds[:-1])


def test_the_csv_keeps_every_digit_and_a_users_text_as_text(messages, tmp_path):
    def rename(message):
        label = message.layout.dim[1].label
        message.layout.dim[1].label = label.replace('"push_more.', '"=1+1,\\"x.')

    bag = write_bag(
        tmp_path / "bag", without(edited(messages, "/decisions", rename), "/a/reward", [5])
    )
    rows, ticks = list(csv.DictReader(io.StringIO(succeeds("ticks", bag)))), hbrl.read_ticks(bag)
    assert [float(x["observation.tilt"]) for x in rows] == ticks["observation.tilt"].tolist()
    assert sum(row["reward"] == "" for row in rows) == np.isnan(ticks["reward"]).sum() == 3
    assert "'=1+1,\"x" in {row["controller"] for row in rows}


def test_two_decisions_in_swapped_order_are_no_restart(run, messages, tmp_path):
    swapped, places = list(messages), [i for i, x in enumerate(messages) if "decisions" in x[0]]
    for first, second in (places[10:12], places[50:52]):  # the second pair spans two episodes
        swapped[first] = (*messages[first][:3], messages[second][3])
        swapped[second] = (*messages[second][:3], messages[first][3])
    bag = write_bag(tmp_path / "bag", swapped)
    assert "gives all 200 recorded decisions" in succeeds("replay", bag)
    np.testing.assert_array_equal(*(hbrl.read_ticks(x)["command.speed"] for x in (bag, run)))


def test_a_policy_runs_on_a_plain_bag_of_its_robots_sensors(tmp_path):
    task = room_task(tmp_path)
    scans = [scan(x, [math.inf if x < 3 else 0.3] * 90) for x in np.arange(1, 5, 0.1)]
    bag = write_bag(tmp_path / "bag", in_order(Base().messages(0, 5) + scans))
    (policy := tmp_path / "policy.yaml").write_text(
        "format: 1\ntask: room.py\nstructure: [stop, go_to_goal]"
    )
    ticks = hbrl.read_ticks(bag, policy=policy)
    assert ticks["seconds"] == pytest.approx(np.arange(40) / 10)
    assert ticks["observation.clearance"][20:] == pytest.approx(0.3 - 0.22)
    assert np.isfinite(ticks["command.turn"]).all()
    assert ticks["controller"].tolist() == ["go_to_goal"] * 20 + ["stop"] * 20
    out = succeeds("replay", bag, "--policy", policy)
    assert "decides 40 ticks" in out
    assert "2.000    0      stop (0," in out
    assert "give --policy or --task" in refusal("replay", bag)
    blind = write_bag(tmp_path / "blind", Base().messages(0, 2))
    assert "lacks the topic scan" in refusal("ticks", blind, "--task", task)
