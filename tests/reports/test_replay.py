"""`hbrl replay`."""

import re

import pytest

from bags import edited, replaced_in_settings, without, write_bag
from commands import hbrl, refusal, succeeds
from hbrl.reports.reading import read_subjects
from launches import read_bag

ALL = "The bag's own policy gives all 200 recorded decisions.\n"


def test_a_bags_own_versions_give_every_decision(run):
    assert succeeds("replay", run) == ALL


def test_it_does_not_matter_how_late_a_topic_was_recorded(messages, tmp_path, monkeypatch):
    monkeypatch.setattr("hbrl.reports.run_bag.BATCH_BYTES", 5000)
    late = sorted(messages, key=lambda each: not each[0].endswith(("/settings", "/decisions")))
    assert succeeds("replay", write_bag(tmp_path / "bag", late, "SQLITE3", "MESSAGE", 2)) == ALL


def test_one_changed_command_is_found(messages, tmp_path):
    def edit(message):
        if message.data[:2].tolist() == [2, 7]:
            message.data[message.layout.data_offset + 1] = 42

    ended = hbrl("replay", write_bag(tmp_path / "bag", edited(messages, "/decisions", edit)))
    assert ended.status == 1
    assert "otherwise in 1 of 200 ticks" in ended.out
    assert re.search(r"^0\.545 +3 +7 +0 +\S+ \(42\)", ended.out, re.MULTILINE)


def test_ticks_whose_inputs_were_lost_are_counted_and_not_compared(messages, tmp_path):
    lossy = without(without(messages, "/observations", [3, 4]), "/policy/behaviors", [2])
    out = succeeds("replay", write_bag(tmp_path / "bag", lossy))
    assert "gives all 148 recorded decisions.\n52 more lack" in out


def test_another_policy_differs_just_where_the_bag_did_something_else(run, tmp_path):
    policy = tmp_path / "push.yaml"
    policy.write_text("format: 1\ntask: lifting\nstructure: [push_more]\n")
    decisions = [each.data for each in read_bag(run)["/lab/a/decisions"] if each.data[1] < 50]
    # push_more is behavior 0, and its rule commands 1.
    count = sum((each[3:].reshape(3, -1)[:, :2] != [0, 1]).any() for each in decisions)
    out = succeeds("replay", run / "bag", "--policy", policy, "--list", 2)
    assert count > 0
    assert f"otherwise in {count} of 200 ticks" in out
    assert out.count("push_more (1)\n") == 2


def test_a_policy_of_another_task_is_refused(run, tmp_path):
    (tmp_path / "grid.yaml").write_text("format: 1\ntask: grid\nstructure: []\n")
    assert "observations: has 3 of (height" in refusal(
        "replay", run, "--policy", tmp_path / "grid.yaml"
    )


@pytest.mark.parametrize(
    ("topic", "words"), [("/settings", "was not recorded"), ("/observations", "has no decision")]
)
def test_a_bag_that_lacks_what_a_replay_needs_is_refused(messages, tmp_path, topic, words):
    assert words in refusal("replay", write_bag(tmp_path / "bag", without(messages, topic)))


def test_a_task_that_only_the_bag_names_is_never_run(messages, tmp_path):
    task, ran = tmp_path / "task.py", tmp_path / "ran"
    task.write_text(f"open({str(ran)!r}, 'w')\n")
    named = replaced_in_settings(messages, "task: lifting", f"task: {task}")
    bag = write_bag(tmp_path / "bag", named)
    assert "--task" in refusal("replay", bag)
    assert "The last one that ran" in read_subjects(bag)[0].policy
    assert not ran.exists()
    assert succeeds("replay", bag, "--task", "lifting") == ALL
