"""What real environments do: start simulators, read infinities, and break Gymnasium's API."""

import os
import signal
import sys

import pytest

import hbrl
from commands import refusal, started, succeeds
from hall import all_closed, processes_that, write_hall
from launches import wait_for

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

ENDLESS = ("--set", "episodes=1000000")


@pytest.mark.parametrize("command", [("check",), ("train", "--set", "episodes=3")], ids=str)
def test_a_command_opens_one_environment_and_closes_it(command):
    write_hall()
    succeeds(*command, "hall.py")
    assert processes_that("open") == processes_that("close") == [str(os.getpid())]


def test_it_is_closed_after_an_error():
    write_hall(("return -1", "return 1 / 0"))
    assert "ZeroDivisionError" in refusal("train", "hall.py")
    assert all_closed()


def test_a_close_that_fails_costs_no_result():
    write_hall(('note("close")', "1 / 0"))
    assert "Saved in" in succeeds("train", "hall.py", "--set", "episodes=3")


@pytest.mark.parametrize(
    ("number", "send"),
    [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.killpg), (signal.SIGKILL, os.kill)],
)
def test_workers_close_theirs_however_their_parent_ends(number, send):
    write_hall()
    with started("train", "hall.py", *ENDLESS, "--runs", 2, "--workers", 2) as process:
        wait_for(lambda: len(processes_that("open")) == 3)
        send(process.pid, number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert all_closed()


def test_one_that_may_exist_only_once_in_a_process_trains_on_workers():
    write_hall(
        ('note("open")', 'assert not hasattr(Hall, "made"); Hall.made = True; note("open")'),
        ('note("close")', 'del Hall.made; note("close")'),
    )
    succeeds("train", "hall.py", "--set", "episodes=3", "--runs", 3, "--workers", 2)
    assert all_closed()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_a_slow_step_closes_it_though_it_took_the_signal_for_itself(number):
    write_hall(
        ("self.place += action[0]", "note('step'); time.sleep(600)"),
        ('note("open")', f'note("open"); signal.signal({int(number)}, lambda *_: None)'),
    )
    with started("check", "hall.py") as process:
        wait_for(lambda: processes_that("step"))
        process.send_signal(number)
        assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == -number
    assert all_closed()


def test_a_signal_does_not_cut_the_closing_short():
    write_hall(('note("close")', 'signal.raise_signal(signal.SIGTERM); note("close")'))
    with started("check", "hall.py") as process:
        assert process.wait(timeout=60) == -signal.SIGTERM
    assert all_closed()


def test_a_program_that_never_closes_its_task_does_so_as_it_exits():
    write_hall()
    with started("hall.py", command=[sys.executable]) as process:
        assert process.communicate(timeout=60) == ("", "")
    assert all_closed()


def test_each_call_of_the_api_closes_it_before_it_returns():
    write_hall()
    policy = hbrl.train("hall.py", episodes=3)
    assert len(processes_that("open")) == 1
    assert all_closed()
    policy.act([0.0] * 4)
    assert len(processes_that("open")) == 1
    policy.evaluate(2)
    assert all_closed()


def test_of_a_launch_only_the_nodes_that_run_episodes_open_it():
    write_hall()
    with started("up", "hall.py", "episodes:=1", "--separate") as process:
        errors = process.communicate(timeout=240)[1]
    assert process.returncode == 0, errors
    assert len(processes_that("open")) == 3  # the command, the world, and the learner as it scores
    assert all_closed()


def test_an_environment_that_is_a_ros_node_runs_beside_our_nodes():
    node = "rclpy.init(); self.node = rclpy.create_node('hall')"
    write_hall(("import hbrl", "import hbrl, rclpy"), ('note("open")', node))
    with started("up", "hall.py", "episodes:=2", "out:=run") as process:
        errors = process.communicate(timeout=240)[1]
    assert process.returncode == 0, errors
    assert hbrl.load_policy("run").summary["finished"]


def test_two_episodes_at_once_are_refused_and_not_mixed():
    write_hall()
    first, second = hbrl.TaskEnv("hall.py"), hbrl.TaskEnv("hall.py")
    first.reset()
    second.reset()
    with pytest.raises(hbrl.InputError, match="Hall: runs one episode at a time"):
        first.step([0.0])
    first.close()
    second.step([0.0])
    second.close()
    assert all_closed()


@pytest.mark.parametrize(
    "edit",
    [
        ("1.0])", "np.inf])"),
        ("self.place, 1.0])", "self.place, np.nan if self.place < -1 else 9.0])"),
        ("self.place, False", "self.place - 0.1 * action**2, False"),
        ("False, False", "np.array([False]), np.False_"),
    ],
    ids=["infinite ray", "ray with no reading", "array as reward", "arrays as ends"],
)
def test_what_gymnasium_allows_trains(edit):
    write_hall(edit)
    succeeds("check", "hall.py")
    assert hbrl.train("hall.py", episodes=100).structure[0] == "advance"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("False, False", "False", "step should return (observation, reward, terminated, "),
        ("1.0]), {}", "1.0])", "reset should return (observation, info)"),
        ("self, *, seed=None, options=None", "self", "unexpected keyword argument 'seed'"),
        ("1.0]), {}", "1.0, 2.0]), {}", "reset's observation should have the shape of Box"),
        ("np.array([self.place, 1.0]), self", "None, self", "step's observation should have"),
        ("self.place, False", "np.ones(2), False", "reward should be one finite number"),
        ("self.place, False", "None, False", "reward should be one finite number"),
        ("self.place, False", "np.nan, False", "reward should be one finite number"),
        ("super().reset(seed=seed)", "pass", "gave two results for one seed; call super()"),
        ("action_space =", "other_space =", "action_space: None is no Gymnasium space"),
    ],
)
def test_a_broken_environment_is_named_in_one_line(old, new, words):
    write_hall((old, new))
    line = refusal("check", "hall.py")
    assert "hall.py: Hall: " in line
    assert words in line
    assert all_closed()


def test_a_fault_in_an_installed_environment_names_it(monkeypatch):
    monkeypatch.setattr("gymnasium.envs.classic_control.CartPoleEnv.step", lambda *_: 1 / 0)
    write_hall(("gym_task(Hall", "gym_task('CartPole-v1'"))
    line = refusal("train", "hall.py")
    assert line == "hbrl: CartPole-v1: step failed: ZeroDivisionError: division by zero"


def test_an_environment_that_is_already_made_is_refused():
    write_hall(("gym_task(Hall", "gym_task(Hall()"))
    assert "should be an id, or a function that makes" in refusal("check", "hall.py")
