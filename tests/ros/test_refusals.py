"""What cannot be launched gets one message, a failing status, and leaves nothing behind."""

import signal
import sys

import pytest

from hbrl.core.errors import InputError
from hbrl.ros.launch.preparing import prepare
from launches import Launched, up
from lift_bench import EXAMPLE


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["epsodes:=3"], "epsodes: unknown key.*episodes"),
        (["episodes=3"], "episodes=3: should be name:=value"),
        (["episodes:=0"], "episodes: should be greater than or equal to 1"),
        (["backend:=gazbo"], "backend: should be 'gazebo'.*not 'gazbo'"),
        (["learn:=all"], "learn: unknown value 'all'"),
        (["learn:=coevolution"], "use `hbrl train`"),
        (["record:=perhaps"], "record: should be a valid boolean"),
        (["namespace:=a b"], "namespace: "),
        (["policy:=absent.yaml"], "absent.yaml: No such file"),
        (["config:=absent.yaml"], "absent.yaml: No such file"),
        (["config:=~no-such-user/a.yaml"], "~no-such-user/a.yaml: No such file"),
        (
            [f"config:={EXAMPLE}", "backend:=hardware", "reward_topic:=reward"],
            "the critic itself publishes reward",
        ),
        (["model:=mine.sdf"], "model: lifting builds its own"),
        (["task:=rings"], "rings does not run on the robots of lifting"),
        (["backend:=twin", "gui:=true"], "gui: is for backend:=gazebo"),
    ],
)
def test_a_bad_argument_is_named(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        prepare("lifting", [f"out:={tmp_path / 'run'}", *arguments])
    assert not (tmp_path / "run").exists()


def test_an_earlier_run_is_never_overwritten(tmp_path):
    prepare("lifting", [f"out:={tmp_path}", "seed:=1"])
    before = (tmp_path / "settings.yaml").read_text()
    with pytest.raises(InputError, match="never overwritten"):
        prepare("lifting", [f"out:={tmp_path}", "seed:=2"])
    assert (tmp_path / "settings.yaml").read_text() == before


@pytest.mark.parametrize(("module", "message"), [("rclpy", "ROS 2 is missing"), ("gz", "Gazebo")])
def test_what_is_not_installed_is_named(tmp_path, module, message):
    hide = f"import sys; sys.modules[{module!r}] = None; from hbrl.cli.main import main; main()"
    with Launched(sys.executable, "-c", hide, "up", "lifting", f"out:={tmp_path / 'run'}") as run:
        assert run.wait() == 2
        assert message in run.output.splitlines()[-1]
        assert "Traceback" not in run.output
    assert not (tmp_path / "run").exists()
    with Launched(sys.executable, "-c", hide, "doctor") as doctor:
        assert doctor.wait() == 1
        assert any(
            line.startswith("missing") and message in line for line in doctor.output.split("\n")
        )


def test_a_world_that_cannot_start_gives_its_folder_back(tmp_path):
    with up("lifting", tmp_path / "run", "robots:=4") as run:
        assert run.wait() == 2
        assert "robots: Gazebo's load takes 3, not 4" in run.output
    assert not (tmp_path / "run").exists()


def test_a_simulation_that_never_began_has_no_result(tmp_path):
    with up("lifting", tmp_path / "run", "nodes:=robot_0,recorder") as run:
        run.wait_for((tmp_path / "run/bag").exists)
        run.signal_all(signal.SIGINT)
        assert run.wait() == 130
        assert "learned" not in run.output
    assert not (tmp_path / "run").exists()


def test_a_folder_that_cannot_be_removed_is_left_empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prepare("lifting", ["out:=."])[1].discard_if_unused()
    assert not list(tmp_path.iterdir())
