from dataclasses import asdict
from pathlib import Path

import pytest
from PIL import Image

import hbrl
from bags import edited, without, write_bag
from commands import hbrl as command
from commands import refusal
from driven_robots import START, Base, at, in_order, lifts
from hbrl.core.uncertainty import drawn_of
from hbrl.fitting.settings_file import fitted_text
from hbrl.runs.resolving import Given, read_settings, resolve
from launches import finished, up
from mobile_robots import room_task
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
BASE = Base()


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return room_task(tmp_path_factory.mktemp("room"))


@pytest.fixture(scope="module")
def drive():
    return BASE.messages(0, 60)


def assert_right(found, truth):
    for name, true in truth.items():
        each = found.constants[name]
        assert each.told, name
        assert each.value == pytest.approx(true, rel=0.1), name
        assert each.low <= true <= each.high, name


def test_a_joysticks_bag_gives_a_file_to_train_on(task, drive):
    ended = command("fit", task, write_bag(Path("bag"), drive), "--out", "new/fitted.yaml")
    assert ended.status == 0, ended.err
    constants = hbrl.load_task(task).configured(read_settings(Path("new/fitted.yaml")).constants)
    drawn = {each.name: each for each in drawn_of(constants.constants)}
    assert drawn.keys() == asdict(BASE).keys()
    for name, true in asdict(BASE).items():
        assert drawn[name].low <= true <= drawn[name].high < drawn[name].low + 0.1
    errors = {x.split()[0]: x.split()[1:] for x in ended.out.split("ahead:\n")[1].splitlines()[1:6]}
    assert all(float(after) < float(before) / 3 for before, after in errors.values())
    assert Image.open("new/fitted.png").width > 500
    assert "is not from a fit" in refusal(
        "fit", task, "bag", "--out", Path(task).with_suffix(".yaml")
    )
    again = hbrl.fit("new/fitted.yaml", "bag", out="new/fitted.yaml")
    assert again.constants["lag"].before == drawn["lag"].value


def test_a_robot_that_never_turns_leaves_its_turn_gain_as_it_was(task):
    bag = write_bag(Path("bag"), BASE.messages(1, 60, tops=((-0.2, 0.7), (0, 0))), "SQLITE3")
    ended = command("fit", task, bag, "--out", "fitted.yaml")
    assert "The bag cannot tell turn_gain, turn_ramp." in ended.out
    assert "turn_gain" not in Path("fitted.yaml").read_text()
    assert read_settings(Path("fitted.yaml")).constants["speed_gain"] == pytest.approx(0.8, 0.02)


def test_a_bases_own_acceleration_limit_is_found(task):
    base = Base(0.1, 0.0, 1.0, 1.5)
    found = hbrl.fit(task, write_bag(Path("bag"), base.messages(2, 60, turn_acceleration=2)))
    assert_right(found, {"turn_ramp": 0.5, "turn_gain": 1.5, "delay": 0.1})
    assert found.constants["speed_ramp"].low == 0
    assert not found.notes


def test_a_robot_that_the_twin_cannot_match_gets_a_warning(task, drive):
    def swerve(message):
        turn = message.twist.twist.angular
        turn.z = (
            3.0 if message.header.stamp.sec % 5 == 0 else turn.z + message.pose.pose.orientation.z
        )

    found = hbrl.fit(task, write_bag(Path("bag"), edited(drive, "/odom", swerve)))
    assert "still predicts turn badly" in found.notes[-1]


def spiked(messages):
    def spike(message):
        message.twist.twist.angular.z += 60 * (
            message.header.stamp.nanosec % 10**9 == 5 * 10**8 and message.header.stamp.sec % 4 == 0
        )

    return edited(messages, "/odom", spike)


def gaps(messages):
    lost = {"/odom": (12, 18), "/cmd_vel": (30, 34)}
    return [x for x in messages if not at(lost[x[0]][0]) < x[2] < at(lost[x[0]][1])]


def moved(messages, change):
    return [(topic, kind, change(topic, time), data) for topic, kind, time, data in messages]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (gaps, "gaps"),
        (spiked, "Wild readings of turn"),
        (lambda _: BASE.messages(0, 60, stamp=lambda x: x + 100), "two clocks"),
        (lambda _: BASE.messages(0, 60, stamp=lambda x: START + x + 7 * (x > 20)), "two clocks"),
        (lambda x: moved(x, lambda _, time: 2 * time - at(0)), "0.5 times the recorder's rate"),
        (lambda x: moved(x, lambda _, time: time - 40 * 10**9 * (time > at(25))), "goes back"),
    ],
    ids=[
        "gaps",
        "spikes",
        "stamps from zero",
        "stamps that jump",
        "a slow simulator",
        "a clock set back",
    ],
)
def test_a_flawed_bag_gives_a_right_fit_and_a_note(task, drive, spoil, words):
    found = hbrl.fit(task, write_bag(Path("bag"), spoil(drive)))
    assert_right(found, asdict(BASE))
    assert words in " ".join(found.notes)


def late(seconds):
    return lambda x: in_order(moved(x, lambda topic, t: t + seconds * 10**9 * (topic == "/odom")))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda _: BASE.messages(0, 20, tops=((0, 0), (0, 0))), "stands still: it is never told"),
        (lambda _: Base(0, 0, 0, 0).messages(0, 30, noise=0), "stands still, though it is told"),
        (lambda _: Base(0, 0, 0, 0).messages(0, 30), "does not follow its commands"),
        (lambda _: BASE.messages(0, 8), "a fit needs 12 s of motion"),
        (lambda x: without(x, "odom"), "lacks the topic odom"),
        (lambda x: without(x, "cmd_vel"), "lacks the topic cmd_vel"),
        (late(1000), "two clocks"),
        (late(9), "two clocks"),
    ],
)
def test_a_bag_that_cannot_be_fitted_is_refused_by_its_cause(task, drive, spoil, words):
    assert words in refusal("fit", task, write_bag(Path("bag"), spoil(drive)), "--out", "f.yaml")
    assert not Path("f.yaml").exists()


def test_topics_are_found_by_namespace_or_by_setting(task, drive):
    names = {"/odom": "/a/odometry/filtered", "/cmd_vel": "/a/cmd_vel"}
    other = [("/b/cmd_vel", *x[1:]) for x in drive[:200] if x[0] == "/cmd_vel"]
    bag = write_bag(Path("bag"), in_order([(names[x[0]], *x[1:]) for x in drive] + other))
    assert "give --namespace" in refusal("fit", task, bag)
    assert "/a/odometry/filtered" in refusal("fit", task, bag, "--namespace", "a")
    found = hbrl.fit(task, bag, out="fitted.yaml", namespace="a", odom="odometry/filtered")
    assert_right(found, asdict(BASE))
    assert read_settings(Path("fitted.yaml")).hardware["odom"] == "odometry/filtered"


def test_the_lifts_delay_and_noise():
    truth = {"delay": 0.06, "height_noise": 0.001, "tilt_noise": 0.1}
    bag = write_bag(Path("bag"), lifts(0, 40, **truth, hertz=50))
    assert_right(hbrl.fit("lifting", bag, dt=0.02), truth)


def test_a_slow_topic_whose_first_message_is_damaged_is_waited_for():
    messages = lifts(0, 2, 0.06, 0.001, 0.1)
    (*head, data), *others = [each for each in messages if each[0] == "/load/imu"][::10]
    joints = [each for each in messages if each[0] != "/load/imu"]
    bag = write_bag(Path("bag"), in_order([*joints, (*head, data[:20]), *others]))
    assert len(hbrl.read_ticks(bag, task="lifting")["seconds"]) > 20


def test_the_settings_of_a_frozen_run_on_a_robot_give_a_file_that_trains():
    run = {"task": "lifting", "learn": "none", "episodes": 7, "launch.backend": "hardware"}
    settings = resolve([Given(*each) for each in run.items()])
    (out := Path("fitted.yaml")).write_text(fitted_text(settings, {}, out))
    fitted, usual = read_settings(out), resolve([Given("task", "lifting")])
    assert (fitted.learn, fitted.episodes) == (usual.learn, usual.episodes)


ROBOT = """
ROBOT = hbrl.Robot(
    readings={"dock": "std_msgs/Float64MultiArray"},
    sense=lambda readings, c: readings["dock"].data,
    command=hbrl.CommandTopic("wheels", "std_msgs/Float64", {"data": hbrl.Limits(2.0)}),
    state_of=lambda observations, c: np.array([observations[0, 0], np.nan]),
)
TASK = hbrl.Task(
    robot=ROBOT,"""
UNCERTAIN = """
    grip: float = hbrl.uncertain(0.1, 0.02, 0.5)
    motor: float = hbrl.uncertain(1.0, 0.5, 2.0)
    gears: float = hbrl.uncertain(1.0, 0.5, 2.0)
    cruise:"""
OWN = [
    ("\n    cruise:", UNCERTAIN),
    ("0.1 * (commands[0, 0]", "c.grip * (c.motor * c.gears * commands[0, 0]"),
    ("ticks=100", "ticks=40"),
    UNCOMPILED,
]


def test_a_users_task_from_its_own_run_with_two_constants_that_act_as_one(tmp_path):
    task = rover(*OWN, ("\nTASK = hbrl.Task(", ROBOT))
    hidden = "grip:=0.23", "motor:=1.2", "gears:=1.1"
    finished(up(task, tmp_path / "run", "backend:=twin", "learn:=none", "episodes:=5", *hidden))
    found = hbrl.fit(task, "run")
    assert_right(found, {"grip": 0.23})
    assert [x.told for x in found.constants.values()] == [True, False, False]
    assert found.constants["grip"].before == 0.1
    assert "give it an hbrl.Robot with a state_of" in refusal(
        "fit", rover(*OWN, path="b.py"), "run"
    )
    assert "has no constant to fit" in refusal("fit", rover(UNCOMPILED, path="c.py"), "run")
