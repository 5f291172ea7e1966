"""Settings as ROS parameters: shown, given in files and with `--ros-args`, and tuned in a run."""

import json

import pytest
from rclpy.parameter import Parameter

from bench import Bench, Simulation
from commands import refusal, succeeds
from hbrl.core.errors import InputError
from hbrl.ros.arguments import Scope
from hbrl.ros.launch.ros_arguments import cut_out, sorted_out
from hbrl.ros.launch.settings import settings_from
from hbrl.runs.families import read_policy
from hbrl.runs.yaml_file import to_text
from lab import EXAMPLE
from launches import read_bag

HARDWARE = ["backend:=hardware", f"config:={EXAMPLE}"]


@pytest.fixture
def written(tmp_path):
    def write(sections):
        values = {node: {"ros__parameters": each} for node, each in sections.items()}
        (file := tmp_path / "parameters.yaml").write_text(to_text(values))
        return file

    return write


def values_of(node):
    return {name: each.value for name, each in node.get_parameters_by_prefix("").items()}


@pytest.mark.parametrize("arguments", [["backend:=twin", "learn:=both", "goal:=2"], HARDWARE])
def test_the_parameters_are_described_and_a_dump_of_them_gives_the_same_settings(
    arguments, written, tmp_path
):
    nodes = ["robot_0", "supervisor"]
    with Bench("lifting", *arguments, f"out:={tmp_path}/run", nodes=nodes) as bench:
        dump, robot = {name: values_of(bench[name]) for name in nodes}, bench["robot_0"]
        assert robot.describe_parameter("dt").description == "A tick's length."
        assert all(bench["supervisor"].describe_parameter(x).description for x in ("seed", "goal"))
        assert not robot.set_parameters([Parameter("max_speed", value=9.0)])[0].successful
    assert ("timeout" in dump["robot_0"]) == (arguments is HARDWARE)
    assert settings_from("lifting", [f"params_file:={written(dump)}"])[0] == bench.graph.settings


def test_a_file_sets_the_run_through_its_nodes_and_wildcards(written, capsys):
    sections = {
        "/**": {"goal": 2, "seed": 1, "wheel_radius": 0.1},
        "/a/arbiter": {"seed": 2, "constants": {"push": 2}},
        "/b/arbiter": {"margin": 0.4},
        "/a/planner": {"ticks": 7},
    }
    arguments = [f"params_file:={written(sections)}", "namespace:=a", "goal:=2.5"]
    settings = settings_from("lifting", arguments)[0]
    assert settings.seed == 2
    assert [settings.constants[x] for x in ("goal", "push", "margin", "ticks")] == [
        2.5,
        2,
        0.2,
        300,
    ]
    assert "wheel_radius, which is no setting" in capsys.readouterr().err
    scope = Scope({}, "/a", [str(written(sections))])
    assert settings_from("lifting", [], scope)[0].constants["push"] == 2


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"arbiter": {"gaol": 2}}, r"parameters.yaml: gaol: unknown key"),
        ({"world": {"goal": 2}, "critic": {"goal": 3}}, "differs between /world and /critic"),
        ({"robot_1": {"ticks": "many"}}, r"parameters.yaml: constants.ticks: should be"),
    ],
)
def test_a_bad_file_is_refused(written, sections, message):
    with pytest.raises(InputError, match=message):
        settings_from("lifting", [f"params_file:={written(sections)}"])


def test_a_simulations_parameters_do_not_make_real_robots_explore(written):
    file = f"params_file:={written({'arbiter': {'learn': 'structure'}})}"
    assert settings_from("lifting", [file, *HARDWARE])[0].learn == "none"
    assert settings_from("lifting", [file])[0].learn == "structure"
    including = Scope({}, parameter_files=[file.removeprefix("params_file:=")])
    assert settings_from("lifting", HARDWARE, including)[0].learn == "none"
    assert settings_from("lifting", [], including)[0].learn == "structure"


def test_a_wildcard_may_tighten_a_limit_of_real_robots_and_never_loosen_one(written):
    def timeout(node, seconds):
        file = f"params_file:={written({node: {'timeout': seconds}})}"
        return settings_from("lifting", [file, *HARDWARE])[0].hardware["timeout"]

    assert (timeout("/**", 0.2), timeout("arbiter", 5.0)) == (0.2, 5.0)
    with pytest.raises(InputError, match=r"timeout: would change .* under one of hbrl's nodes"):
        timeout("/**", 5.0)


def test_ros_arguments_are_parted_between_the_launch_and_the_nodes():
    line = "a:=1 --ros-args -p arbiter:b:=2 -r __ns:=/n -- params_file:=x --ros-args -r c:=d"
    own, ros = cut_out([*line.split(), "--params-file", "y"])
    launch, nodes = sorted_out(own, ros)
    assert launch == ["b:=2", "namespace:=/n", "a:=1", "params_file:=x", "params_file:=y,x"]
    assert nodes == ["--ros-args", "-r", "c:=d"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--remapp", "a:=b"], "unknown option '--remapp'"),
        (["-r"], "-r should be followed by name:=value"),
        (["-r", "__node:=x"], "the nodes keep their names"),
        (["-p", "gaol:=2"], "gaol: unknown key"),
    ],
)
def test_bad_ros_arguments_are_refused(words, message):
    assert message in refusal("up", "lifting", "--ros-args", *words)


def test_a_constant_is_tuned_within_its_range_and_the_bag_replays(tmp_path):
    with Simulation(tmp_path, "learn:=constants") as bench:
        arbiter = bench["arbiter"]

        def takes(value):
            return arbiter.set_parameters([Parameter("push", value=value)])[0].successful

        bench.until(lambda: arbiter.get_parameter("push").value != 1)  # a learner's trial
        assert not any(map(takes, (1e6, -1, float("nan"), "fast")))
        assert takes(2)
        bench.until(lambda: [2.0] in arbiter.commands)
        episode = arbiter.episode
        bench.until(lambda: arbiter.episode > episode + 1)
        assert arbiter.get_parameter("push").value == 2
        assert read_policy(tmp_path / bench.call("save").message).tuned["push"] == 2
        names = [each.name for each in bench.graph.online.tunables]
    (loaded,) = (json.loads(each.data) for each in read_bag(tmp_path / "run")["/policy/loaded"])
    assert loaded["part"]["tuned"][names.index("push")] == 2
    succeeds("replay", tmp_path / "run")
