"""What a report says of a bag is what the run's own files and messages say."""

import csv
import io
import signal
import time
from contextlib import contextmanager

import numpy as np
import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from bags import STRING, text_message, without, write_bag
from commands import files_in, succeeds
from hbrl.core.errors import InputError
from hbrl.reports.learning import learning_curves
from hbrl.reports.reading import read_subjects
from hbrl.reports.run_charts import traces
from hbrl.reports.shares import reward_by_behavior
from hbrl.reports.subject import History, Subject, read_history
from launches import finished, read_bag, up


def subject_of(path, namespace=None):
    (subject,) = read_subjects(path, namespace)
    return subject


def rows_in(chart):
    return list(csv.DictReader(io.StringIO(chart.files["csv"].decode())))


def test_a_bag_alone_gives_the_runs_metrics_and_policy(run):
    alone, metrics = subject_of(run / "bag"), read_history(run / "metrics.csv")
    (history,) = alone.histories
    assert (history.steps.tolist(), history.structures) == ([1, 2, 3, 4], metrics.structures)
    for name, curve in metrics.curves.items():
        assert history.curves[name] == pytest.approx(curve)
    assert alone.policy + "\n" == succeeds("show", run)
    assert alone.notes == []


def test_a_behavior_is_suppressed_when_active_below_the_controller(run):
    bag, orders = subject_of(run).bag, read_history(run / "metrics.csv").structures
    decisions = [each.data for each in read_bag(run)["/lab/a/decisions"] if each.data[1] < 50]
    names, expected = bag.names[:-1], np.zeros((200, 3, 5), bool)
    for place, data in enumerate(decisions):
        for robot, row in enumerate(data[3:].reshape(3, -1)):
            active = [each for each in map(names.index, orders[int(data[0])]) if row[7 + each]]
            expected[place, robot, active[1:]] = True
    assert expected.any()
    assert np.array_equal(bag.ticks.suppressed, expected)


def test_the_behaviors_rewards_add_up_to_the_runs(run):
    (chart,) = reward_by_behavior(subject_of(run))
    total = sum(float(row["total_reward"]) for row in rows_in(chart))
    assert total / 3 == pytest.approx(read_history(run / "metrics.csv").curves["reward"].sum())


def test_lost_messages_leave_gaps_and_shift_nothing(run, messages, tmp_path):
    lossy = without(without(messages, "/decisions", [5, 6]), "/observations", [9])
    lossy = subject_of(write_bag(tmp_path / "bag", without(lossy, "/a/reward", [21])))
    whole = subject_of(run).bag.ticks.part(~np.isin(np.arange(200), [5, 6]))
    whole.signals[7], whole.rewards[18] = np.nan, np.nan
    for found, expected in zip(lossy.bag.ticks, whole, strict=True):
        assert np.array_equal(found, expected, equal_nan=True)
    assert lossy.notes == ["2 decisions are missing between those recorded."]


def test_the_reward_is_found_under_the_name_that_a_mux_may_give_it(run, messages, tmp_path):
    moved = [(each[0].replace("/a/reward", "/a/mux/reward"), *each[1:]) for each in messages]
    assert moved != messages
    users = [("/lab/a/reward", "std_msgs/msg/Float64", 0, b"\0\1\0\0" + bytes(8))]
    subject = subject_of(write_bag(tmp_path / "bag", users + moved))
    assert np.array_equal(subject.bag.ticks.rewards, subject_of(run).bag.ticks.rewards)
    assert subject.notes == []


def test_other_runs_and_other_programs_in_a_bag_are_kept_apart(messages, tmp_path):
    foreign = [("/camera/settings", STRING, 0, text_message("exposure: [auto"))]
    second = [(each[0].replace("/lab/a", "/b"), *each[1:]) for each in messages[:500]]
    again = [(*each[:2], each[2] + 10**10, each[3]) for each in messages]
    bag = write_bag(tmp_path / "bag", foreign + messages + second + again)
    first = subject_of(bag)
    assert len(first.bag.ticks.seconds) == 200
    assert "--namespace b." in first.notes[0]
    assert "starts again" in first.notes[1]
    assert 0 < len(subject_of(bag, "b").bag.ticks.seconds) < 50


def test_a_curve_is_the_mean_over_seeds_within_their_percentiles():
    steps = np.array([1.0, 2.0])
    runs = [History("episode", steps, {"reward": steps * seed}, []) for seed in range(11)]
    (chart,) = learning_curves([Subject("=set", histories=runs)])
    assert [list(row.values()) for row in rows_in(chart)] == [
        ["'=set", "reward", "1.0", "5.0", "1.0", "9.0"],
        ["'=set", "reward", "2.0", "10.0", "2.0", "18.0"],
    ]


def test_a_life_on_the_trails_has_its_metrics_traces_and_decisions(tmp_path):
    finished(up("trails", tmp_path, "backend:=twin", "learn:=both", "cycles:=600"))
    subject, metrics = subject_of(tmp_path / "bag"), read_history(tmp_path / "metrics.csv")
    assert subject.histories[0].curves["reward"] == pytest.approx(metrics.curves["reward"])
    assert subject.policy + "\n" == succeeds("show", tmp_path)
    (chart,) = traces(subject)
    rows, odometry = rows_in(chart), read_bag(tmp_path)["/diff_drive_controller/odom"]
    expected = [each.pose.pose.position.x for each in odometry[:50]]
    assert [float(row["x"]) for row in rows[:50]] == pytest.approx(expected)
    assert rows[0]["controller"] == "macro_1"
    assert "gives all 600 " in succeeds("replay", tmp_path)


@contextmanager
def witness(launched):
    """Give a function that waits for some episodes, and one that calls a service."""
    context, heard = rclpy.Context(), [(0, 0)]
    rclpy.init(context=context, domain_id=int(launched.domain))
    node, executor = (
        rclpy.create_node("witness", context=context),
        SingleThreadedExecutor(context=context),
    )
    executor.add_node(node)
    node.create_subscription(
        Float64MultiArray, "/decisions", lambda each: heard.append(tuple(each.data[:2])), 1
    )

    def watch(episodes):
        first = heard[-1][0]
        launched.wait_for(lambda: executor.spin_once(0.1) or heard[-1][0] >= first + episodes)
        return heard[-1]

    def call(service):
        client = node.create_client(Trigger, service)
        launched.wait_for(client.service_is_ready)
        answer = client.call_async(Trigger.Request())
        launched.wait_for(lambda: executor.spin_once(0.1) or answer.done())
        assert answer.result().success

    yield watch, call
    node.destroy_node()
    context.shutdown()


def test_a_run_that_is_steered_and_killed_is_read_to_its_last_second_and_left_untouched(tmp_path):
    out = tmp_path / "run"
    settings = ("backend:=twin", "learn:=both", "episodes:=100000", "ticks:=50")
    with up("lifting", out, *settings) as launched, witness(launched) as (watch, call):
        for service in ("freeze", "unfreeze"):
            watch(3)
            call(service)
        last = watch(3)
        time.sleep(1)
        launched.signal_all(signal.SIGKILL)
        assert launched.wait() == -signal.SIGKILL

    before = files_in(out)
    assert "bag/metadata.yaml" not in before
    subject = subject_of(out)
    ticks, loaded = subject.bag.ticks, subject.recording.loaded
    assert (ticks.episodes[-1], ticks.ticks[-1]) >= last
    assert any("bag_0.mcap is cut off" in note for note in subject.notes)
    frozen = np.searchsorted((ticks.episodes << 32) + ticks.ticks, min(loaded))
    assert (len(loaded), subject.bag.orders[ticks.structures[frozen]]) == (2, loaded[min(loaded)])
    succeeds("report", out, "--out", tmp_path / "page.html")
    assert "gives all" in succeeds("replay", out)
    assert files_in(out) == before


def test_a_metric_that_was_never_measured_gets_no_panel(tmp_path):
    (file := tmp_path / "metrics.csv").write_text("episode,reward,performance\n1,2,nan\n2,3,nan\n")
    (chart,) = learning_curves([Subject("run", histories=[read_history(file)])])
    assert b"reward" in chart.files["csv"]
    assert b"performance" not in chart.files["csv"]


@pytest.mark.parametrize(
    "text",
    [
        "episode;reward;structure\n1;2.5;a > b\n",
        "\ufeffepisode;reward;structure\r\n1;2,5;a > b\r\n\r\n",
        "episode\treward\tstructure\r1\t2.5\ta > b\r",
    ],
)
def test_a_table_that_a_spreadsheet_has_saved_is_read(tmp_path, text):
    (file := tmp_path / "best.csv").write_bytes(text.encode())
    history = read_history(file)
    assert (history.unit, history.structures) == ("episode", [("a", "b")])
    assert history.curves["reward"].tolist() == [2.5]


@pytest.mark.parametrize("text", ["episode|reward\n1|2\n", "episode,reward\none,2\n"])
def test_a_table_that_does_not_start_with_counts_is_refused(tmp_path, text):
    (file := tmp_path / "best.csv").write_text(text)
    with pytest.raises(InputError, match=r"best\.csv: is damaged"):
        read_history(file)
