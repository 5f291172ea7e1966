"""What an including launch file has set, without `launch`."""

import pytest

from hbrl.core.errors import InputError
from hbrl.core.share import share_folder
from hbrl.ros.arguments import Scope
from hbrl.ros.preparing import settings_from
from hbrl.runs.yaml_file import to_text
from lab import EXAMPLE
from muxes import sources

HARDWARE = ["backend:=hardware", f"config:={EXAMPLE}"]
MUX = [f"config:={share_folder()}/config/mux/twist_mux.yaml"]


def settings(name, arguments, pushed="", **configurations):
    return settings_from(name, arguments, Scope(configurations, pushed))[0]


def test_settings_in_scope_apply_and_other_configurations_are_left_alone(capsys):
    foreign = {"world": "a.sdf", "robot_description": "<a: [", "hardware": "true", "seed": ""}
    found = settings("lifting", HARDWARE, max_tilt="12", emergency_stop="/halt", **foreign)
    assert (found.wiring().max_tilt, found.wiring().emergency_stop) == (12, "/halt")
    assert capsys.readouterr().err.endswith("file: max_tilt:=12 emergency_stop:=/halt\n")


def test_an_argument_overrides_the_scope():
    assert settings("lifting", ["seed:=2"], seed="1").seed == 2


def test_a_bad_value_in_scope_is_refused_with_its_origin():
    with pytest.raises(InputError, match=r"^the including launch file's .*max_tilt: "):
        settings("lifting", HARDWARE, max_tilt="[")


def test_a_misspelt_argument_is_refused_though_the_scope_has_it_too():
    with pytest.raises(InputError, match="max_tlt: unknown key"):
        settings("lifting", [*HARDWARE, "max_tlt:=5"], max_tlt="5")


def test_a_note_on_a_file_is_given_once_whatever_is_in_scope(tmp_path, capsys):
    parameters = {"topics": sources(pad=(1, 1000))}
    (file := tmp_path / "a.yaml").write_text(to_text({"/**": {"ros__parameters": parameters}}))
    settings("mux", [f"config:={file}"], world="moon", rviz="true")
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_the_window_of_a_robots_own_simulator_is_not_the_muxs_business():
    assert not settings("mux", MUX, gui="true", backend="ignition").launch.gui


@pytest.mark.parametrize(
    ("arguments", "configurations", "expected"),
    [
        ([], {}, "/site/a"),
        (["namespace:=lab"], {}, "/site/a/lab"),
        (["namespace:=/lab"], {}, "/lab"),
        ([], {"namespace": "lab"}, "/site/a/lab"),
        ([], {"namespace": "a"}, "/site/a"),
    ],
)
def test_the_namespace_lies_within_a_pushed_one(arguments, configurations, expected):
    assert settings("lifting", arguments, "/site/a", **configurations).launch.namespace == expected


def test_so_does_the_namespace_of_a_settings_file(tmp_path):
    (file := tmp_path / "a.yaml").write_text("launch: {namespace: lab}")
    assert settings("lifting", [f"config:={file}"], "/a").launch.namespace == "/a/lab"


def test_use_sim_time_applies_on_hardware_and_a_simulation_has_no_other_time():
    assert settings("mux", MUX, use_sim_time="True").wiring().use_sim_time
    plain = settings("lifting", [])
    assert settings("lifting", ["use_sim_time:=true"]) == plain
    assert settings("lifting", [], use_sim_time="false") == plain
    with pytest.raises(InputError, match=r"^use_sim_time: a simulation"):
        settings("lifting", ["use_sim_time:=false"])
