"""What an including launch file has set, without `launch`."""

import pytest

from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.ros.arguments import Scope
from hbrl.ros.launch.settings import settings_from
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


@pytest.mark.parametrize(
    ("name", "key", "text"),
    [
        ("lifting", "timeout", "5"),
        ("lifting", "max_speed", "2.0"),
        ("lifting", "emergency_stop", "null"),
        ("lifting", "travel", "[0, 3]"),
        ("lifting", "goal", "1.2"),
        ("mux", "stop_timeout", "5"),
        ("mux", "sensor_timeout", "5"),
        ("mux", "locks", "{}"),
    ],
)
def test_a_name_that_is_only_in_scope_never_makes_real_robots_less_safe(name, key, text):
    arguments = MUX if name == "mux" else HARDWARE
    with pytest.raises(InputError, match=f"file's {key}: would change .* an empty {key}$"):
        settings(name, arguments, **{key: text})
    passed = settings(name, [*arguments, f"{key}:={text}"], **{key: text})
    assert passed != settings(name, arguments, **{key: ""})


def test_nor_does_it_end_the_shadow_mode_of_a_settings_file(tmp_path):
    (file := tmp_path / "a.yaml").write_text("launch: {shadow: true}")
    with pytest.raises(InputError, match="shadow: would change True to False"):
        settings("mux", [f"{MUX[0]},{file}"], shadow="false")
    assert not settings("mux", MUX, shadow="false").launch.shadow


def test_a_name_in_scope_may_repeat_a_value_or_be_spelt_in_full():
    found = settings("lifting", HARDWARE, travel="[0.1, 1.3]", **{"hardware.timeout": "5"})
    assert found.wiring().timeout == 5


@pytest.mark.parametrize(
    ("key", "text"), [("config", "view.rviz"), ("task", "patrol"), ("start", "true"), ("seed", "x")]
)
def test_a_name_that_means_something_else_is_refused_with_the_way_out(key, text):
    with pytest.raises(InputError, match=f"^the including launch file's .* an empty {key}$"):
        settings("lifting", [], **{key: text})


def test_a_gui_in_scope_is_for_gazebo_alone():
    assert settings("lifting", [], gui="true").launch.gui
    assert not settings("lifting", HARDWARE, gui="true").launch.gui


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
